#include "descent/data/column_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/column_traits.hpp"

namespace descent {
namespace {

constexpr std::string_view row_counter = "it counts the rows, like an ID (data.numeric keeps it)";

/// Empty if the input is of use.
std::string_view reason_to_ignore(const ColumnProfile& profile) {
  if (profile.filled() == 0) {
    return "every cell is missing";
  }
  if (is_constant(profile)) {
    return "it is constant";
  }
  if (counts_rows(profile)) {
    return row_counter;
  }
  if (is_free_text(profile) && !holds_dates(profile) && !holds_numbers(profile)) {
    return "it looks like an ID or free text (data.categorical keeps it)";
  }
  return {};
}

/// The offset is itself a float, so adding it back in float gives the file's number.
double offset_for(const ColumnProfile& profile) {
  constexpr double dwarfs = 64;
  const double magnitude = std::abs(profile.lowest);
  const bool helps = magnitude > dwarfs * (profile.highest - profile.lowest);
  const bool fits = magnitude < std::numeric_limits<float>::max();
  return helps && fits ? static_cast<float>(profile.lowest) : 0;
}

class ColumnPlanner {
 public:
  ColumnPlanner(TableLayout& layout, const std::vector<ColumnProfile>& profiles,
                const DataOptions& options, Log& log)
      : columns_(layout.columns),
        profiles_(profiles),
        options_(&options),
        log_(&log),
        numeric_(options.numeric.begin(), options.numeric.end()) {
    const NameIndex names(layout.reading.names);
    for (const std::string& name : options.target) {
      targets_.push_back(*names.find(name));
    }
  }

  Task plan() {
    ignore_useless_inputs();
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].role != Role::target && columns_[index].kind == ColumnKind::numeric) {
        plan_kind(columns_[index], profiles_[index]);
      }
    }
    const Task task = options_->task == Task::automatic ? guess_task() : options_->task;
    for (const std::size_t index : targets_) {
      plan_target(columns_[index], profiles_[index], task);
    }
    problems_.throw_if_any();
    assign_slots();
    return task;
  }

 private:
  void ignore_useless_inputs() {
    std::map<std::string_view, std::vector<Column*>> useless;
    bool any_kept = false;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      Column& column = columns_[index];
      if (column.role != Role::input || column.kind == ColumnKind::ignored) {
        continue;
      }
      const bool listed = column.kind == ColumnKind::categorical || numeric_.contains(column.name);
      const std::string_view reason = reason_to_ignore(profiles_[index]);
      if (reason.empty() || (listed && profiles_[index].filled() > 0)) {
        any_kept = true;
      } else {
        useless[reason].push_back(&column);
      }
    }
    for (const auto& [reason, columns] : useless) {
      // With nothing else to learn from, 1, 2, 3, ... is meant as an input.
      if (any_kept || reason != row_counter) {
        ignore(columns, reason);
      }
    }
  }

  void ignore(const std::vector<Column*>& columns, std::string_view reason) {
    constexpr std::size_t most_named = 5;
    for (std::size_t item = 0; item < columns.size(); ++item) {
      Column& column = *columns[item];
      column.note = reason;
      if (options_->time == column.name) {
        column.role = Role::time;
      } else {
        column.kind = ColumnKind::ignored;
      }
      if (item < most_named) {
        log_->warn(fmt::format("column {} is ignored: {}", quote(column.name), reason));
      }
    }
    if (columns.size() > most_named) {
      log_->warn(fmt::format("{} more columns are ignored likewise; --dry-run lists them",
                             columns.size() - most_named));
    }
  }

  void plan_kind(Column& column, const ColumnProfile& profile) {
    const bool must_be_numbers = column.role == Role::weight || numeric_.contains(column.name);
    if (profile.texts == 0 && (profile.numbers > 0 || must_be_numbers)) {
      column.offset = column.role == Role::weight ? 0 : offset_for(profile);
    } else if (must_be_numbers) {
      report_text(profile, "name another column");
    } else if (holds_dates(profile)) {
      column.kind = ColumnKind::date;
      column.has_time = profile.has_time;
    } else if (holds_numbers(profile)) {
      report_text(profile, "list the column in data.categorical or data.ignore");
    } else if (options_->time == column.name) {
      problems_.add({}, "data.time", quote(column.name) + " holds neither dates nor numbers");
    } else {
      column.kind = ColumnKind::categorical;
      warn_of_lost_values(column, profile);
    }
  }

  /// As categories, numbers and dates lose their order, and an unknown marker is often to blame.
  void warn_of_lost_values(const Column& column, const ColumnProfile& profile) const {
    const bool one_marker = !profile.all_whole && profile.distinct_texts.count() == 1;
    if (profile.numbers > profile.texts || one_marker) {
      log_->warn(profile.first_text +
                 " makes a column of numbers categorical; if it marks a missing number, add it to "
                 "data.missing");
    } else if (2 * profile.dates > profile.filled()) {
      log_->warn(fmt::format(
          "column {} is categorical, as only {} of its {} cells are dates; if the others mark "
          "missing dates, add them to data.missing",
          quote(column.name), profile.dates, profile.filled()));
    }
  }

  Task guess_task() {
    const Column& column = columns_[targets_.front()];
    const ColumnProfile& profile = profiles_[targets_.front()];
    const auto choose = [&](Task task, std::string_view holding) {
      log_->info(fmt::format("task: {}, as {} {} (data.task overrides this)", name_of(task),
                             targets_.size() > 1 ? "the targets" : quote(column.name), holding));
      return task;
    };
    if (targets_.size() > 1) {
      const auto is_label = [&](std::size_t index) { return is_yes_or_no(profiles_[index]); };
      return std::ranges::all_of(targets_, is_label)
                 ? choose(Task::multilabel, "hold only 0 and 1, or true and false")
                 : choose(Task::regression, "are several, and not all 0 or 1");
    }
    if (column.kind == ColumnKind::categorical) {
      return choose(Task::classification, "is in data.categorical");
    }
    if (numeric_.contains(column.name)) {
      return choose(Task::regression, "is in data.numeric");
    }
    if (profile.texts > 0) {
      // As a regression, its first text is reported.
      const bool has_junk = holds_numbers(profile) || has_many_numbers(profile);
      return has_junk ? Task::regression : choose(Task::classification, "holds text");
    }
    if (has_few_whole_numbers(profile)) {
      return choose(Task::classification, fmt::format("holds just {} distinct whole numbers",
                                                      profile.distinct_numbers.size()));
    }
    return choose(Task::regression, "holds numbers that do not look like classes");
  }

  void plan_target(Column& column, const ColumnProfile& profile, Task task) {
    if (task == Task::classification) {
      column.kind = ColumnKind::categorical;
    } else if (task == Task::regression) {
      column.offset = offset_for(profile);
      if (profile.texts > 0) {
        report_text(profile, "predict this column alone with data.task: classification");
      }
    }
  }

  void report_text(const ColumnProfile& profile, std::string_view last_remedy) {
    problems_.add(
        {}, {},
        fmt::format("{} is not a number, unlike {} of the column's {} cells; mend it, add "
                    "it to data.missing, or {}",
                    profile.first_text, profile.numbers, profile.filled(), last_remedy));
  }

  /// Numeric inputs come first, so that a batch takes them in one run.
  void assign_slots() {
    const auto is_input = [](const Column& column) {
      return column.role == Role::input && column.kind != ColumnKind::ignored;
    };
    if (std::ranges::none_of(columns_, is_input)) {
      throw InputError(
          "no column is left to learn from: each is a target or ignored; check data.ignore, and "
          "list in data.categorical or data.numeric any column that should be kept");
    }
    std::size_t slot = 0;
    for (const ColumnKind kind : {ColumnKind::numeric, ColumnKind::date, ColumnKind::categorical}) {
      for (Column& column : columns_) {
        if (column.role != Role::target && column.kind == kind) {
          column.slot = std::exchange(slot, slot + column.width());
        }
      }
    }
    for (const std::size_t index : targets_) {
      columns_[index].slot = slot++;
    }
  }

  std::span<Column> columns_;
  std::span<const ColumnProfile> profiles_;
  const DataOptions* options_;
  Log* log_;
  std::set<std::string> numeric_;
  std::vector<std::size_t> targets_;
  Problems problems_;
};

}  // namespace

void plan_columns(TableLayout& layout, const std::vector<ColumnProfile>& profiles,
                  const DataOptions& options, Log& log) {
  layout.task = ColumnPlanner(layout, profiles, options, log).plan();
}

}  // namespace descent
