#include "descent/table/infer/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/infer/column_kinds.hpp"

namespace descent {
namespace {

constexpr std::size_t max_guessed_classes = 30;

struct TaskChoice {
  /// `automatic` if the column does not tell.
  Task task;
  std::string reason;
};

bool is_yes_or_no(const ColumnStatistics& stats) {
  return stats.texts + stats.dates == stats.booleans && stats.all_whole && stats.lowest >= 0 &&
         stats.highest <= 1;
}

/// Counts and amounts grow rare towards their highest values, as classes have no reason to.
bool has_thin_tail(const ColumnStatistics& stats) {
  const auto counts = stats.frequencies | std::views::values;
  const std::size_t third = (stats.frequencies.size() + 2) / 3;
  std::size_t in_top_third = 0;
  for (const std::size_t count : counts | std::views::reverse | std::views::take(third)) {
    in_top_third += count;
  }
  return 5 * in_top_third <= third * std::ranges::max(counts);
}

/// For whole numbers that recur.
TaskChoice choose_by_histogram(const Column& target, const ColumnStatistics& stats) {
  const std::size_t distinct = stats.frequencies.size();
  const std::string holding = fmt::format("holds {} distinct whole numbers", distinct);
  if (name_has(target.name, {"class", "label", "category", "type", "digit", "code", "cluster",
                             "group", "species", "id"})) {
    return is_named_for_a_quantity(target.name)
               ? TaskChoice{Task::automatic, holding}
               : TaskChoice{Task::classification, holding + " and is named like classes"};
  }
  if (is_named_for_a_quantity(target.name) ||
      name_has(target.name, {"n", "num", "cnt", "number"})) {
    // The day of the week or the size of a shirt may be a class all the same.
    const bool is_clear = distinct > max_guessed_classes || has_thin_tail(stats);
    return {is_clear ? Task::regression : Task::automatic,
            holding + " and is named like an amount"};
  }
  if (distinct <= max_guessed_classes) {
    constexpr std::size_t max_grades = 10;
    // A broad hump thins out only at its very end.
    const auto counts = stats.frequencies | std::views::values;
    const bool may_count = distinct > max_grades ? has_thin_tail(stats) ||
                                                       5 * counts.back() <= std::ranges::max(counts)
                                                 : has_thin_tail(stats) && stats.lowest <= 1;
    return {may_count ? Task::automatic : Task::classification, holding};
  }
  const bool has_every_code =
      stats.lowest >= 0 && stats.highest - stats.lowest + 1 == static_cast<double>(distinct);
  constexpr std::size_t min_rows_each = 5;
  const bool may_be_codes =
      stats.numbers >= min_rows_each * distinct && (has_every_code || !has_thin_tail(stats));
  return {may_be_codes ? Task::automatic : Task::regression, holding};
}

TaskChoice choose_for_numbers(const Column& target, const ColumnStatistics& stats,
                              InferenceRules rules) {
  const std::size_t distinct = stats.frequencies.size();
  const bool is_full = rules == InferenceRules::full;
  // The conversion names a number that breaks the decimal mark; as a class it would pass.
  const bool recurs = stats.all_whole && (stats.misfits == 0 || !is_full) &&
                      distinct <= ColumnStatistics::max_frequencies &&
                      (distinct <= 2 || 2 * distinct <= stats.numbers);
  constexpr std::size_t surely_classes = 3;
  if (recurs && distinct <= (is_full ? surely_classes : max_guessed_classes)) {
    return {Task::classification, fmt::format("holds just {} distinct whole numbers", distinct)};
  }
  if (recurs && is_full && stats.units.empty()) {
    return choose_by_histogram(target, stats);
  }
  return {Task::regression, "holds numbers that do not look like classes"};
}

TaskChoice choose_for_one(const Column& target, const ColumnStatistics& stats,
                          InferenceRules rules) {
  if (target.kind != ColumnKind::automatic) {
    return {target.kind == ColumnKind::categorical ? Task::classification : Task::regression,
            "is declared " + name_of(target.kind)};
  }
  if (is_stored_as_codes(target, stats)) {
    return {Task::classification, "is stored as strings or categories"};
  }
  if (rules == InferenceRules::full && holds_padded_codes(stats)) {
    return {Task::classification, "holds zero-padded codes"};
  }
  if (holds_short_codes(stats)) {
    return {Task::classification, "holds short codes"};
  }
  // A text among many numbers is more likely a marker than a class; the conversion will name it.
  const bool has_many_numbers =
      stats.frequencies.size() > std::max(max_guessed_classes, stats.distinct_texts.count());
  if (!holds_numbers(stats, rules) && (stats.codes > stats.zero_padded || !has_many_numbers) &&
      (stats.texts + stats.dates > 0 || stats.codes > stats.zero_padded)) {
    return {Task::classification, "holds text"};
  }
  if (stats.texts + stats.dates > 0) {
    return {Task::regression, "holds mostly numbers"};
  }
  return choose_for_numbers(target, stats, rules);
}

}  // namespace

bool mark_fillers_of_targets(Schema& requested, std::span<const ColumnStatistics> statistics) {
  bool has_any = false;
  for (std::size_t index = 0; index < statistics.size() && requested.format == current_format;
       ++index) {
    const ColumnStatistics& stats = statistics[index];
    Column& target = requested.columns[index];
    const bool may_be_classes = requested.targets.size() == 1 &&
                                requested.task != Task::regression &&
                                requested.task != Task::multilabel;
    // `None` beside 1, 2 and 3 may well be a grade.
    const bool has_few_values = stats.all_whole && stats.frequencies.size() <= max_guessed_classes;
    std::size_t others = stats.texts + stats.dates;
    bool is_class =
        target.kind == ColumnKind::categorical || requested.task == Task::classification;
    for (const auto& [filler, rows] : stats.target_fillers) {
      others -= rows;
      is_class = is_class || (has_few_values && (lowercase(filler) == "none" || filler == "nil"));
    }
    if (may_be_classes && (is_class || stats.numbers == 0 || (others > 0 && has_few_values))) {
      continue;
    }
    for (const auto& [filler, rows] : stats.target_fillers) {
      target.missing.push_back(filler);
      has_any = true;
    }
  }
  return has_any;
}

Task infer_task(const Schema& requested, std::span<const ColumnStatistics> statistics, Log& log) {
  TaskChoice choice{Task::multilabel, "hold only 0 and 1, or true and false"};
  const bool is_single = requested.targets.size() == 1;
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    const Column& column = requested.columns[index];
    if (column.role == Role::target && is_single) {
      choice = choose_for_one(column, statistics[index], requested.rules);
    } else if (column.role == Role::target && !is_yes_or_no(statistics[index])) {
      choice = {Task::regression, "are several, and not all 0 or 1"};
    }
  }
  const std::string subject = is_single ? quote(requested.targets.front()) : "the targets";
  if (choice.task == Task::automatic) {
    throw InputError(fmt::format(
        "the target {} {}, which may be counts or amounts, or codes of classes; set data.task to "
        "regression or classification",
        subject, choice.reason));
  }
  log.info(fmt::format("task: {}, as {} {} (data.task overrides this)", name_of(choice.task),
                       subject, choice.reason));
  return choice.task;
}

}  // namespace descent
