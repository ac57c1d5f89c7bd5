#include "descent/data/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

/// Whether the texts are mistakes in a column of numbers: a tenth at most, or a single one.
bool has_stray_text(const ColumnProfile& profile) {
  const bool lone = profile.texts == 1 && profile.numbers > 1;
  return lone || (profile.texts > 0 && profile.numbers >= 9 * profile.texts);
}

/// Whether the texts hardly ever repeat, so that nothing can be learnt from them.
bool is_free_text(const ColumnProfile& profile) {
  constexpr std::size_t fewest_to_tell = 20;
  const std::size_t distinct = profile.distinct_texts.size();
  return distinct == ColumnProfile::most_texts ||
         (distinct >= fewest_to_tell && 10 * distinct >= 9 * profile.texts);
}

bool has_few_whole_numbers(const ColumnProfile& profile) {
  constexpr std::size_t few = 30;
  const std::size_t distinct = profile.distinct_numbers.size();
  const bool repeat = distinct <= 2 || 2 * distinct <= profile.numbers;
  const auto is_whole = [](double number) { return number == std::floor(number); };
  return distinct <= few && repeat && std::ranges::all_of(profile.distinct_numbers, is_whole);
}

/// The offset is itself a float, so adding it back in float gives the file's number.
double offset_for(const ColumnProfile& profile) {
  constexpr double dwarfs = 64;
  const double magnitude = std::abs(profile.lowest);
  const bool helps = magnitude > dwarfs * (profile.highest - profile.lowest);
  const bool fits = magnitude < std::numeric_limits<float>::max();
  return helps && fits ? static_cast<float>(profile.lowest) : 0;
}

void report_text(const ColumnProfile& profile, std::string_view last_remedy, Problems& problems) {
  problems.add({}, profile.first_text_place,
               fmt::format("{} is not a number, unlike {} of the column's {} cells; mend it, add "
                           "it to data.missing, or {}",
                           quote(profile.first_text), profile.numbers,
                           profile.numbers + profile.texts, last_remedy));
}

void ignore_column(Column& column, std::string_view reason, Log& log) {
  column.kind = ColumnKind::ignored;
  column.note = reason;
  log.warn(fmt::format("column {} is ignored: {}", quote(column.name), reason));
}

void plan_input(Column& column, const ColumnProfile& profile, Problems& problems, Log& log) {
  if (profile.numbers + profile.texts == 0) {
    ignore_column(column, "every cell is missing", log);
  } else if (column.kind == ColumnKind::categorical || profile.texts == 0) {
    return;
  } else if (has_stray_text(profile)) {
    report_text(profile, "list the column in data.categorical or data.ignore", problems);
  } else if (is_free_text(profile)) {
    ignore_column(column, "it looks like an ID or free text (data.categorical keeps it)", log);
  } else {
    column.kind = ColumnKind::categorical;
    if (profile.numbers > profile.texts) {
      log.warn(
          fmt::format("{}: {} makes a column of mostly numbers categorical; if it marks a "
                      "missing number, add it to data.missing",
                      profile.first_text_place, quote(profile.first_text)));
    }
  }
}

Task guess_task(const Column& column, const ColumnProfile& profile, Log& log) {
  Task task = Task::classification;
  std::string reason;
  if (profile.texts > 0) {
    reason = "text";
  } else if (has_few_whole_numbers(profile)) {
    reason = fmt::format("just {} distinct whole numbers", profile.distinct_numbers.size());
  } else {
    task = Task::regression;
    reason = "numbers that do not look like classes";
  }
  log.info(fmt::format("task: {}, as {} holds {} (data.task overrides this)", name_of(task),
                       quote(column.name), reason));
  return task;
}

void plan_target(Column& column, const ColumnProfile& profile, Task task, Problems& problems,
                 Log& log) {
  if (column.kind == ColumnKind::categorical) {
    return;
  }
  if (task == Task::regression && profile.texts > 0) {
    report_text(profile, "predict this column alone with data.task: classification", problems);
  } else if (task == Task::automatic && has_stray_text(profile)) {
    report_text(profile, "set data.task: classification", problems);
  } else if (task == Task::automatic) {
    task = guess_task(column, profile, log);
  }
  column.kind = task == Task::classification ? ColumnKind::categorical : ColumnKind::numeric;
}

void assign_slots(std::vector<Column>& columns) {
  std::size_t slot = 0;
  for (const Role role : {Role::input, Role::target}) {
    if (role == Role::target && slot == 0) {
      throw InputError(
          "no column is left to learn from: each is a target or ignored; check data.ignore, and "
          "list in data.categorical any text column that should be kept");
    }
    for (const ColumnKind kind : {ColumnKind::numeric, ColumnKind::categorical}) {
      for (Column& column : columns) {
        if (column.role == role && column.kind == kind) {
          column.slot = slot++;
        }
      }
    }
  }
}

}  // namespace

void plan_columns(std::vector<Column>& columns, const std::vector<ColumnProfile>& profiles,
                  const DataOptions& options, Log& log) {
  const Task task = options.target.size() > 1 ? Task::regression : options.task;
  Problems problems;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    Column& column = columns[index];
    if (column.role == Role::target) {
      plan_target(column, profiles[index], task, problems, log);
    } else if (column.kind != ColumnKind::ignored) {
      plan_input(column, profiles[index], problems, log);
    }
    if (column.kind == ColumnKind::numeric) {
      column.offset = offset_for(profiles[index]);
    }
  }
  problems.throw_if_any();
  assign_slots(columns);
}

}  // namespace descent
