#include "descent/table/infer/column_kinds.hpp"

#include <algorithm>
#include <array>

#include "descent/core/text.hpp"

namespace descent {
namespace {

constexpr std::size_t many_values = 20;

std::size_t cells_in(const ColumnStatistics& stats, std::string_view unit) {
  const auto found = stats.units.find(unit);
  return found == stats.units.end() ? 0 : found->second;
}

std::size_t cells_in_other_units(const ColumnStatistics& stats, std::string_view unit) {
  std::size_t cells = 0;
  for (const auto& [own, count] : stats.units) {
    cells += value_in_unit({0, own}, unit) ? 0 : count;
  }
  return cells;
}

/// For numbers of which many have a unit, and so may be codes such as `12A` or `2WD` instead.
bool holds_measurements(const ColumnStatistics& stats) {
  const std::size_t misfits = cells_in_other_units(stats, unit_of(stats));
  const std::size_t others = misfits + stats.texts + stats.dates;
  const std::size_t distinct = stats.distinct_codes.count();
  const bool serves_as_categories =
      distinct <= many_values || (10 * distinct <= stats.codes && 50 * others > stats.numbers);
  if (others == 0 || serves_as_categories) {
    return others == 0;
  }
  constexpr std::size_t max_mixed_units = 3;
  return prevails(stats.numbers - misfits, others) ||
         (stats.units.size() <= max_mixed_units && prevails(stats.numbers, others - misfits)) ||
         (misfits == 0 && has_markers_among_numbers(stats));
}

/// Whether what looks like its units is of several kinds, each a capital letter or several words.
bool has_suffixes_for_units(const ColumnStatistics& stats) {
  const auto is_suffix = [](const auto& entry) {
    const std::string& unit = entry.first;
    return (unit.size() == 1 && unit[0] >= 'A' && unit[0] <= 'Z') || unit == units::magnitude ||
           (unit.find(' ') != std::string::npos && !unit.starts_with("sq") &&
            !is_time_notation(unit));
  };
  return stats.all_whole && stats.units.size() > 1 && std::ranges::all_of(stats.units, is_suffix);
}

}  // namespace

bool prevails(std::size_t cells, std::size_t others) {
  return cells > others && (others == 1 || cells >= 9 * others);
}

bool holds_dates(const ColumnStatistics& stats, InferenceRules rules) {
  const std::size_t digit_dates = rules == InferenceRules::full ? stats.digit_dates : 0;
  // A few amounts among zeros may look like dates by chance.
  const bool has_many = digit_dates > 0 && stats.number_hashes.count() > many_values;
  const std::size_t others =
      stats.numbers - digit_dates - (has_many ? stats.digit_placeholders : 0);
  return prevails(stats.dates + digit_dates, stats.texts + others);
}

bool holds_numbers(const ColumnStatistics& stats, InferenceRules rules) {
  if (rules == InferenceRules::basic) {
    return prevails(stats.numbers, stats.texts + stats.dates);
  }
  if (holds_padded_codes(stats) || holds_short_codes(stats)) {
    return false;
  }
  if (const std::size_t with_unit = stats.codes - stats.zero_padded;
      with_unit > 1 && 10 * with_unit > stats.numbers) {
    return holds_measurements(stats);
  }
  return prevails(stats.numbers, stats.texts + stats.dates) || has_markers_among_numbers(stats);
}

std::string unit_of(const ColumnStatistics& stats) {
  std::string_view unit;
  std::size_t cells = 0;
  for (const auto& [own, count] : stats.units) {
    if (count > cells && own != units::magnitude) {
      std::tie(unit, cells) = std::tie(own, count);
    }
  }
  const std::size_t clock = cells_in(stats, units::twelve_hour);
  const std::size_t long_minutes = cells_in(stats, units::minutes_seconds);
  const std::size_t two_fields = clock + long_minutes + cells_in(stats, units::hours_minutes);
  const std::size_t three_fields = cells_in(stats, units::duration);
  if (seconds_in(unit) && 10 * (two_fields + three_fields) > stats.numbers) {
    // `45:10` shows that `12:30` beside it has no hours either, and `2:30 PM` that it has.
    const bool lacks_hours = long_minutes > 0 && long_minutes >= std::min(min_evidence, two_fields);
    return std::string(lacks_hours        ? units::minutes_seconds
                       : clock > 0        ? units::twelve_hour
                       : three_fields > 0 ? units::duration
                                          : units::hours_minutes);
  }
  if (cells == stats.numbers || (cells > 1 && 10 * cells > stats.numbers) || is_sign(unit)) {
    return std::string(unit);
  }
  // A lone `5B` is a typing error.
  const std::size_t multiplied = cells_in(stats, units::magnitude);
  const bool is_meant = multiplied >= min_evidence || 2 * multiplied >= stats.numbers;
  return std::string(is_meant ? units::magnitude : "");
}

bool has_markers_among_numbers(const ColumnStatistics& stats) {
  constexpr std::size_t few_markers = 5;
  constexpr std::size_t min_fractions = 8;
  const std::size_t values = stats.number_hashes.count();
  const std::size_t markers = stats.distinct_texts.count();
  // More texts must recur, and stand among decimals: among whole numbers they are likely codes.
  constexpr std::size_t min_rows_each = 5;
  const bool may_be_more = !stats.all_whole && values > 2 * many_values &&
                           stats.numbers > stats.texts && stats.texts >= min_rows_each * markers;
  return stats.texts > 0 && stats.dates == 0 &&
         markers <= (may_be_more ? many_values : few_markers) &&
         values > (stats.all_whole ? many_values : min_fractions);
}

ColumnKind kind_beside_odd_cells(const ColumnStatistics& stats) {
  const std::size_t cells = stats.numbers + stats.texts + stats.dates;
  if (2 * stats.dates > cells && stats.distinct_texts.count() > stats.sampled_texts + many_values) {
    return ColumnKind::date;
  }
  constexpr std::size_t min_fractions = 8;
  const bool has_many_values =
      stats.number_hashes.count() > (stats.all_whole ? many_values : min_fractions);
  // Among whole numbers, texts of many forms are more likely codes, as on tickets.
  const bool has_few_forms = stats.distinct_forms.count() + stats.units.size() <= many_values / 2;
  const std::size_t values = stats.numbers - cells_in_other_units(stats, unit_of(stats));
  return 2 * values > cells && has_many_values && (has_few_forms || !stats.all_whole) &&
                 !holds_padded_codes(stats) && !holds_short_codes(stats)
             ? ColumnKind::numeric
             : ColumnKind::automatic;
}

bool holds_lettered_codes(const ColumnStatistics& stats) {
  if (has_suffixes_for_units(stats) && stats.codes >= min_evidence) {
    return true;
  }
  const bool has_few_numbers = std::min(static_cast<double>(stats.numbers),
                                        stats.highest - stats.lowest) < DistinctTexts::limit / 2.0;
  return stats.lettered_codes >= min_evidence && 2 * stats.lettered_codes > stats.sampled_texts &&
         stats.units.empty() && stats.dates == 0 && has_few_numbers;
}

bool holds_numbered_things(const Column& column, const ColumnStatistics& stats) {
  const bool are_long_codes = 2 * stats.long_numbers > stats.numbers &&
                              2 * stats.distinct_numbers.count() <= stats.long_numbers &&
                              !hardly_repeats(stats);
  return (column.is_named_like_an_id || are_long_codes) && stats.all_whole && stats.units.empty() &&
         stats.numbers > stats.texts + stats.dates && !holds_dates(stats, InferenceRules::full);
}

bool hardly_repeats(const ColumnStatistics& stats) {
  return 10 * stats.distinct_numbers.count() >= 9 * std::min(stats.numbers, DistinctTexts::limit);
}

bool holds_names(const ColumnStatistics& stats) {
  // Texts such as `Order 1234` differ only in their numbers.
  constexpr std::size_t min_names = 3;
  return is_free_text(stats, InferenceRules::full) &&
         2 * (stats.texts + stats.codes) > stats.filled() &&
         2 * stats.named_cells > stats.sampled_cells && stats.distinct_names.count() >= min_names;
}

bool holds_short_codes(const ColumnStatistics& stats) {
  std::size_t with_unit = 0;
  for (const auto& [unit, count] : stats.units) {
    with_unit += count;
  }
  return with_unit > 1 && stats.short_codes == with_unit && 10 * with_unit > stats.numbers &&
         stats.all_whole && stats.number_hashes.count() <= many_values;
}

bool holds_padded_codes(const ColumnStatistics& stats) {
  return stats.all_whole && stats.lowest >= 0 && stats.zero_padded > 1 &&
         100 * stats.zero_padded >= stats.numbers;
}

bool is_stored_as_codes(const Column& column, const ColumnStatistics& stats) {
  return column.stored_as == CellType::category ||
         (column.stored_as == CellType::string && stats.numbers == stats.filled() &&
          stats.all_whole && stats.units.empty() && !holds_dates(stats, InferenceRules::full));
}

bool is_free_text(const ColumnStatistics& stats, InferenceRules rules) {
  const bool is_full = rules == InferenceRules::full;
  const std::size_t distinct =
      stats.distinct_texts.count() + (is_full ? stats.distinct_codes.count() : 0);
  const std::size_t cells = stats.texts + stats.dates + (is_full ? stats.codes : 0);
  return distinct >= (is_full ? DistinctTexts::limit : DistinctTexts::limit / 2) ||
         (distinct >= many_values && 10 * distinct >= 9 * cells);
}

bool holds_text(const ColumnStatistics& stats) {
  constexpr std::size_t max_mean_rows = 100;
  const bool is_worded = 2 * stats.texts > stats.filled() &&
                         2 * stats.worded_texts > stats.sampled_texts &&
                         2 * stats.distinct_wordings.count() > stats.worded_texts;
  if (is_free_text(stats, InferenceRules::full)) {
    return is_worded && 5 * stats.phrases > stats.sampled_texts;
  }
  const std::size_t distinct = stats.distinct_texts.count();
  return is_worded && distinct > 3 * many_values && max_mean_rows * distinct > stats.texts;
}

bool is_constant(const ColumnStatistics& stats) {
  const std::size_t cells = stats.filled() + stats.missing;
  return (stats.numbers == cells && stats.lowest == stats.highest && stats.units.size() < 2 &&
          stats.misfits == 0 && stats.distinct_numbers.count() < 2) ||
         (stats.texts + stats.dates == cells && stats.distinct_texts.count() == 1);
}

bool counts_rows(const ColumnStatistics& stats) {
  constexpr std::size_t min_rows = 10;
  const auto rows = static_cast<double>(stats.numbers);
  const bool complete = stats.missing == 0 && stats.numbers == stats.filled();
  const bool years = stats.lowest >= 1700 && stats.highest <= 2100;
  const bool shuffled = (stats.lowest == 0 || stats.lowest == 1) &&
                        stats.highest - stats.lowest + 1 == rows &&
                        2 * stats.sum == rows * (stats.lowest + stats.highest);
  return stats.numbers >= min_rows && complete && stats.all_whole && !years &&
         stats.units.empty() && (stats.rises_with_rows || shuffled);
}

bool is_row_index(const ColumnStatistics& stats, int format) {
  const bool complete = stats.missing == 0 && stats.numbers == stats.filled();
  // The indexes of several tables may follow each other, and a hash may collide.
  const std::size_t distinct = stats.distinct_numbers.count();
  const bool runs_on = stats.lowest <= 1 && 10 * stats.rises >= 9 * stats.numbers;
  const bool is_dense = stats.highest < 100 * static_cast<double>(stats.numbers);
  const std::size_t counted = std::min(stats.numbers, DistinctTexts::limit);
  return complete && stats.all_whole && stats.lowest >= 0 &&
         (format < current_format ? is_dense && (1000 * distinct >= 999 * counted || runs_on)
                                  : 2 * distinct >= counted || runs_on);
}

bool name_has(std::string_view name, std::initializer_list<std::string_view> words) {
  std::string spaced;
  for (const char letter : name) {
    const bool starts_word =
        letter >= 'A' && letter <= 'Z' && !spaced.empty() && spaced.back() >= 'a';
    spaced.append(starts_word ? 1 : 0, ' ') += is_letter(letter) ? letter : ' ';
  }
  return std::ranges::any_of(split(lowercase(spaced), ' '), [&](std::string_view word) {
    return std::ranges::count(words, word) > 0 ||
           (word.ends_with('s') && std::ranges::count(words, word.substr(0, word.size() - 1)) > 0);
  });
}

bool is_named_like_an_id(std::string_view name) {
  // Most words that end in `id` are none, such as `paid`.
  constexpr std::array whole_names{"index",      "idx",      "level_0",   "userid",
                                   "customerid", "clientid", "itemid",    "productid",
                                   "movieid",    "orderid",  "patientid", "accountid",
                                   "sessionid",  "storeid",  "rowid",     "recordid"};
  return name_has(name, {"id", "uuid", "guid"}) ||
         std::ranges::count(whole_names, lowercase(name)) > 0;
}

bool is_named_for_a_quantity(std::string_view name) {
  return name_has(
      name, {"year",       "quarter",   "month", "week",     "day",    "hour",     "minute",
             "second",     "time",      "t",     "timestep", "period", "epoch",    "step",
             "cycle",      "iteration", "age",   "duration", "count",  "quantity", "qty",
             "amount",     "total",     "size",  "length",   "width",  "height",   "depth",
             "distance",   "weight",    "dose",  "price",    "cost",   "speed",    "temperature",
             "experience", "tenure"});
}

}  // namespace descent
