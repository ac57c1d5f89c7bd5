#include "descent/table/infer/infer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/cell_error.hpp"
#include "descent/table/infer/column_kinds.hpp"
#include "descent/table/infer/task.hpp"

namespace descent {
namespace {

constexpr std::string_view row_counter = "it counts the rows, like an ID (data.numeric keeps it)";

ColumnKind kind_of(const ColumnStatistics& stats, const Schema& schema) {
  const bool is_current = schema.format == current_format;
  if (holds_dates(stats, schema.rules)) {
    return ColumnKind::date;
  }
  if (is_current && holds_lettered_codes(stats)) {
    return ColumnKind::categorical;
  }
  if (holds_numbers(stats, schema.rules)) {
    return ColumnKind::numeric;
  }
  const ColumnKind kind = is_current ? kind_beside_odd_cells(stats) : ColumnKind::automatic;
  return kind == ColumnKind::automatic ? ColumnKind::categorical : kind;
}

/// Empty if the input is of use.
std::string_view reason_to_ignore(const Column& column, const ColumnStatistics& stats,
                                  const Schema& schema) {
  const InferenceRules rules = schema.rules;
  const bool is_current = schema.format == current_format;
  const bool is_full = rules == InferenceRules::full;
  if (stats.filled() == 0) {
    return "every cell is missing";
  }
  if (column.kind != ColumnKind::automatic) {
    return {};
  }
  if (is_constant(stats)) {
    return "it is constant";
  }
  if (column.is_unnamed && (!is_full || is_row_index(stats, schema.format) ||
                            (is_current && column.name.starts_with("__index_level_")))) {
    return "it looks like a row index, such as pandas writes (data.numeric keeps it)";
  }
  if (holds_dates(stats, rules)) {
    return {};
  }
  if (counts_rows(stats) && !(is_full && is_named_for_a_quantity(column.name))) {
    return row_counter;
  }
  if (is_current && holds_numbered_things(column, stats) && stats.numbers >= 2 * min_evidence &&
      hardly_repeats(stats)) {
    return "it is named like an ID, and its numbers hardly repeat (data.numeric keeps it)";
  }
  // Its few texts may hardly repeat while its numbers do.
  const bool has_recurring_numbers =
      is_current && 2 * stats.numbers > stats.filled() && stats.units.empty() &&
      2 * (stats.highest - stats.lowest) < static_cast<double>(stats.numbers);
  if (is_free_text(stats, rules) && !has_recurring_numbers &&
      kind_of(stats, schema) == ColumnKind::categorical) {
    return "it looks like an ID or free text (data.columns can make it text, categorical or "
           "numeric)";
  }
  return {};
}

void ignore_useless_inputs(Schema& schema, std::span<const ColumnStatistics> statistics,
                           const std::optional<std::string>& time, Log& log) {
  std::map<std::string_view, std::vector<Column*>> useless;
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    if (Column& column = schema.columns[index]; column.is_input()) {
      useless[column.is_also_input ? "" : reason_to_ignore(column, statistics[index], schema)]
          .push_back(&column);
    }
  }
  // With nothing else to learn from, 1, 2, 3, ... is meant as an input.
  if (useless.erase("") == 0) {
    useless.erase(row_counter);
  }
  constexpr std::size_t max_named = 5;
  for (const auto& [reason, columns] : useless) {
    for (std::size_t item = 0; item < columns.size(); ++item) {
      Column& column = *columns[item];
      column.note = reason;
      column.role = time == column.name ? Role::time : column.role;
      column.kind = time == column.name ? column.kind : ColumnKind::ignored;
      if (item < max_named) {
        log.warn(fmt::format("column {} is ignored: {}", quote(column.name), reason));
      }
    }
    if (columns.size() > max_named) {
      log.warn(fmt::format("{} more columns are ignored likewise; --dry-run lists them",
                           columns.size() - max_named));
    }
  }
}

/// As categories, numbers and dates lose their order.
void warn_of_lost_values(const Column& column, const ColumnStatistics& stats, Log& log) {
  const bool has_numbers = 2 * stats.numbers > stats.filled();
  if (const bool is_padded = holds_padded_codes(stats); is_padded || holds_short_codes(stats)) {
    log.info(
        fmt::format("column {} holds {} codes, so it is categorical (data.numeric overrides this)",
                    quote(column.name), is_padded ? "zero-padded" : "short"));
  } else if (has_numbers || 2 * stats.dates > stats.filled()) {
    log.warn(fmt::format(
        "column {0} is categorical, as its {1} stand beside {2}; to read those as missing, set "
        "data.columns: {{{0}: {{type: {3}, invalid: missing}}}}",
        quote(column.name), has_numbers ? "numbers" : "dates",
        stats.texts > 0 ? "texts such as " + quote(stats.first_text) : "ones of another kind",
        has_numbers ? "numeric" : "date"));
  }
}

[[noreturn]] void refuse_column(const Column& column, const std::string& fault) {
  throw CellError({{fmt::format("column {}: {}", quote(column.name), fault), column.name,
                    column.kind, column.role}});
}

/// The offset is itself a float, so adding it back in float gives the file's number.
double offset_for(const ColumnStatistics& stats) {
  constexpr double dwarfs = 64;
  const double magnitude = std::abs(stats.lowest);
  const bool helps = magnitude > dwarfs * (stats.highest - stats.lowest);
  const bool fits = magnitude < std::numeric_limits<float>::max();
  return helps && fits ? static_cast<float>(stats.lowest) : 0;
}

void infer_number_format(Column& column, const ColumnStatistics& stats, int format, Log& log) {
  column.unit = unit_of(stats);
  const bool is_scaled_later = column.unit == units::minutes_seconds;
  column.offset = column.role == Role::weight || is_scaled_later ? 0 : offset_for(stats);
  if (column.unit == units::percent && stats.highest > std::max(1.0, 2 * stats.highest_percent)) {
    refuse_column(column, fmt::format("some cells have a percent sign, so that 38% is 0.38, but "
                                      "others such as {} have none; write them all alike",
                                      stats.highest));
  }
  if (column.unit == units::magnitude && stats.has_k && stats.has_whole_b &&
      !stats.has_fractional_b) {
    refuse_column(column,
                  "beside K, the B of its whole numbers may mean bytes or billions; remove it from "
                  "bytes, or write billions with bn");
  }
  if (column.unit == units::hours_minutes) {
    log.info(fmt::format(
        "column {}: times such as 12:30 are read as hours and minutes; write minutes and seconds "
        "as 0:12:30",
        quote(column.name)));
  }
  // A run of format 2 began without forms, and with one frequent text as a missing cell.
  if (format == 2 && column.is_input() && stats.distinct_texts.count() == 1 &&
      has_markers_among_numbers(stats) && !prevails(stats.numbers, stats.texts)) {
    column.missing.push_back(stats.first_text);
  }
}

/// The earliest and the latest of two-digit years, in the century that keeps them together.
std::pair<int, int> span_of_short_years(const std::bitset<100>& years) {
  // They start after the longest run of years that do not occur.
  int start = 30;
  int longest_gap = 0;
  for (int year = 0, gap = 0; year < 200; ++year) {
    if (years[year % 100] && gap > longest_gap) {
      std::tie(start, longest_gap) = std::pair(year % 100, gap);
    }
    gap = years[year % 100] ? 0 : gap + 1;
  }
  const int length = 99 - longest_gap;
  constexpr int latest_middle = 2045;
  const int first = start + (2000 + start + length / 2 <= latest_middle ? 2000 : 1900);
  return {first, first + length};
}

void infer_date_format(DateFormat& format, const ColumnStatistics& stats, InferenceRules rules) {
  format.has_time = stats.has_time;
  if (rules == InferenceRules::basic) {
    format.has_time = format.has_time || stats.placeholder_has_time;
    return;
  }
  const std::bitset<100>& short_years =
      format.order == DateOrder::year_first ? stats.first_short_years : stats.last_short_years;
  const auto [first, last] = short_years.any() ? span_of_short_years(short_years)
                                               : std::pair(stats.first_year, stats.last_year);
  // The usual hundred years serve if they leave ten to spare at each end.
  constexpr int spare = 10;
  if (first <= last &&
      (first < format.first_year + spare || last >= format.first_year + 100 - spare)) {
    format.first_year =
        short_years.any() ? first - (99 - (last - first)) / 2 : (first + last) / 20 * 10 - 50;
  }
  // pandas puts times without a date on 1900-01-01. A placeholder has few spellings.
  constexpr std::size_t max_spellings = 10;
  const bool holds_times =
      stats.placeholder_has_time &&
      (stats.real_dates == 0 || stats.distinct_texts.count() > stats.real_dates + max_spellings);
  const std::size_t enough = std::clamp<std::size_t>(stats.real_dates, 1, min_evidence);
  format.has_early_dates = holds_times || stats.early_dates >= enough ||
                           (short_years.any() && first < ColumnStatistics::first_usual_year);
  format.has_late_dates =
      stats.late_dates >= enough || (short_years.any() && last > ColumnStatistics::last_usual_year);
  format.has_time = format.has_time || holds_times;
}

void infer_zone(Column& column, const ColumnStatistics& stats, Log& log) {
  if (stats.zoned_times > 0 && stats.local_times > 0) {
    log.warn(
        fmt::format("column {}: {} of its times name a zone and {} do not; those are read as UTC",
                    quote(column.name), stats.zoned_times, stats.local_times));
  } else if (stats.has_time && !column.date.pattern.starts_with("unix_")) {
    column.date.has_zone = stats.zoned_times > 0;
  }
}

/// A typed file has nulls for its missing cells, so its texts mean themselves.
bool has_literal_markers(const Column& column, const Schema& schema) {
  return schema.format == current_format && column.is_input() && column.has_categories() &&
         (column.stored_as == CellType::string || column.stored_as == CellType::category);
}

void infer_column(Column& column, const ColumnStatistics& stats, const Schema& schema, Log& log) {
  const bool is_full = schema.rules == InferenceRules::full;
  if (column.role == Role::target) {
    column.kind = schema.task == Task::classification && !schema.has_class_columns()
                      ? ColumnKind::categorical
                      : ColumnKind::numeric;
    if (column.is_also_input && column.kind == ColumnKind::categorical) {
      throw InputError("data.inputs: the classes of " + quote(column.name) +
                       " are the target, and cannot be an input too; remove it there");
    }
  } else if (column.kind == ColumnKind::automatic && is_stored_as_codes(column, stats)) {
    column.kind = ColumnKind::categorical;
  } else if (column.kind == ColumnKind::automatic && schema.format == current_format &&
             holds_numbered_things(column, stats)) {
    column.kind = ColumnKind::categorical;
    log.info(fmt::format(
        "column {} holds IDs that recur, so it is categorical (data.numeric overrides this)",
        quote(column.name)));
  } else if (column.kind == ColumnKind::automatic) {
    column.kind = kind_of(stats, schema);
    if (column.kind == ColumnKind::categorical) {
      warn_of_lost_values(column, stats, log);
    }
  }
  if (column.kind == ColumnKind::date) {
    infer_date_format(column.date, stats, schema.rules);
    infer_zone(column, stats, log);
    return;
  }
  column.date = {};
  if (has_literal_markers(column, schema)) {
    column.literal_markers.assign(stats.markers.begin(), stats.markers.end());
  } else if (column.kind == ColumnKind::categorical && is_full && stats.markers.contains("NA")) {
    column.na_is_category = holds_region_codes(stats);
  } else if (column.kind == ColumnKind::numeric &&
             (column.role != Role::target || schema.task == Task::regression)) {
    infer_number_format(column, stats, schema.format, log);
  }
}

}  // namespace

bool holds_region_codes(const ColumnStatistics& stats) {
  return stats.texts == stats.filled() && stats.booleans < stats.texts && stats.all_capitals &&
         (stats.names_a_region || (stats.all_two_capitals && stats.distinct_texts.count() > 1));
}

Schema infer_schema(Schema requested, std::span<const ColumnStatistics> statistics,
                    const std::optional<std::string>& time, Log& log) {
  Schema schema = std::move(requested);
  for (std::size_t index = 0; schema.detects_text && index < statistics.size(); ++index) {
    if (Column& column = schema.columns[index];
        column.role == Role::input && time != column.name && column.kind == ColumnKind::automatic &&
        (holds_text(statistics[index]) ||
         (schema.format == current_format && holds_names(statistics[index]) &&
          kind_of(statistics[index], schema) == ColumnKind::categorical))) {
      column.kind = ColumnKind::text;
    }
  }
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    if (const Column& column = schema.columns[index];
        column.role == Role::target && statistics[index].filled() == 0) {
      throw InputError("no row has the target " + quote(column.name) + "; check data.target");
    }
  }
  ignore_useless_inputs(schema, statistics, time, log);
  if (schema.task == Task::automatic) {
    schema.task = infer_task(schema, statistics, log);
  }
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    Column& column = schema.columns[index];
    if (column.kind == ColumnKind::ignored) {
      column.date = {};
      continue;
    }
    // Times such as 0930 order the rows as numbers do.
    if (time == column.name && column.kind == ColumnKind::automatic &&
        holds_padded_codes(statistics[index])) {
      column.kind = ColumnKind::numeric;
    }
    infer_column(column, statistics[index], schema, log);
    if (time == column.name && column.kind == ColumnKind::categorical) {
      throw InputError("data.time: " + quote(column.name) + " holds neither dates nor numbers");
    }
  }
  if (std::ranges::none_of(schema.columns, &Column::is_input)) {
    throw InputError(
        "no column is left to learn from: each is a target or ignored; check data.ignore, and "
        "list in data.categorical or data.numeric any column that should be kept");
  }
  schema.assign_slots();
  return schema;
}

}  // namespace descent
