#include "descent/table/column_traits.hpp"

#include <algorithm>

#include "descent/core/text.hpp"

namespace descent {
namespace {

constexpr std::size_t many_values = 20;

std::size_t cells_in(const Profile& profile, std::string_view unit) {
  const auto found = profile.units.find(unit);
  return found == profile.units.end() ? 0 : found->second;
}

std::size_t cells_in_other_units(const Profile& profile, std::string_view unit) {
  std::size_t cells = 0;
  for (const auto& [own, count] : profile.units) {
    cells += value_in_unit({0, own}, unit) ? 0 : count;
  }
  return cells;
}

/// For numbers of which many have a unit, and so may be codes such as `12A` or `2WD` instead.
bool holds_measurements(const Profile& profile) {
  const std::size_t misfits = cells_in_other_units(profile, unit_of(profile));
  const std::size_t others = misfits + profile.texts + profile.dates;
  const std::size_t distinct = profile.distinct_codes.count();
  const bool serves_as_categories =
      distinct <= many_values || (10 * distinct <= profile.codes && 50 * others > profile.numbers);
  if (others == 0 || serves_as_categories) {
    return others == 0;
  }
  constexpr std::size_t max_mixed_units = 3;
  return prevails(profile.numbers - misfits, others) ||
         (profile.units.size() <= max_mixed_units && prevails(profile.numbers, others - misfits)) ||
         (misfits == 0 && has_markers_among_numbers(profile));
}

}  // namespace

bool prevails(std::size_t cells, std::size_t others) {
  return cells > others && (others == 1 || cells >= 9 * others);
}

bool holds_dates(const Profile& profile, InferenceRules rules) {
  const std::size_t digit_dates = rules == InferenceRules::full ? profile.digit_dates : 0;
  // A few amounts among zeros may look like dates by chance.
  const bool has_many = digit_dates > 0 && profile.number_hashes.count() > many_values;
  const std::size_t others =
      profile.numbers - digit_dates - (has_many ? profile.digit_placeholders : 0);
  return prevails(profile.dates + digit_dates, profile.texts + others);
}

bool holds_numbers(const Profile& profile, InferenceRules rules) {
  if (rules == InferenceRules::basic) {
    return prevails(profile.numbers, profile.texts + profile.dates);
  }
  if (holds_padded_codes(profile) || holds_short_codes(profile)) {
    return false;
  }
  if (const std::size_t with_unit = profile.codes - profile.zero_padded;
      with_unit > 1 && 10 * with_unit > profile.numbers) {
    return holds_measurements(profile);
  }
  return prevails(profile.numbers, profile.texts + profile.dates) ||
         has_markers_among_numbers(profile);
}

std::string unit_of(const Profile& profile) {
  std::string_view unit;
  std::size_t cells = 0;
  for (const auto& [own, count] : profile.units) {
    if (count > cells && own != units::magnitude) {
      std::tie(unit, cells) = std::tie(own, count);
    }
  }
  const std::size_t clock = cells_in(profile, units::twelve_hour);
  const std::size_t long_minutes = cells_in(profile, units::minutes_seconds);
  const std::size_t two_fields = clock + long_minutes + cells_in(profile, units::hours_minutes);
  const std::size_t three_fields = cells_in(profile, units::duration);
  if (seconds_in(unit) && 10 * (two_fields + three_fields) > profile.numbers) {
    // `45:10` shows that `12:30` beside it has no hours either, and `2:30 PM` that it has.
    const bool lacks_hours = long_minutes > 0 && long_minutes >= std::min(min_evidence, two_fields);
    return std::string(lacks_hours        ? units::minutes_seconds
                       : clock > 0        ? units::twelve_hour
                       : three_fields > 0 ? units::duration
                                          : units::hours_minutes);
  }
  if (cells == profile.numbers || (cells > 1 && 10 * cells > profile.numbers) || is_sign(unit)) {
    return std::string(unit);
  }
  // A lone `5B` is a typing error.
  const std::size_t multiplied = cells_in(profile, units::magnitude);
  const bool is_meant = multiplied >= min_evidence || 2 * multiplied >= profile.numbers;
  return std::string(is_meant ? units::magnitude : "");
}

bool has_markers_among_numbers(const Profile& profile) {
  constexpr std::size_t few_markers = 5;
  constexpr std::size_t min_fractions = 8;
  const std::size_t values = profile.number_hashes.count();
  const std::size_t markers = profile.distinct_texts.count();
  // More texts must recur, and stand among decimals: among whole numbers they are likely codes.
  constexpr std::size_t min_rows_each = 5;
  const bool may_be_more = !profile.all_whole && values > 2 * many_values &&
                           profile.numbers > profile.texts &&
                           profile.texts >= min_rows_each * markers;
  return profile.texts > 0 && profile.dates == 0 &&
         markers <= (may_be_more ? many_values : few_markers) &&
         values > (profile.all_whole ? many_values : min_fractions);
}

bool holds_short_codes(const Profile& profile) {
  std::size_t with_unit = 0;
  for (const auto& [unit, count] : profile.units) {
    with_unit += count;
  }
  return with_unit > 1 && profile.short_codes == with_unit && 10 * with_unit > profile.numbers &&
         profile.all_whole && profile.number_hashes.count() <= many_values;
}

bool holds_padded_codes(const Profile& profile) {
  return profile.all_whole && profile.lowest >= 0 && profile.zero_padded > 1 &&
         100 * profile.zero_padded >= profile.numbers;
}

bool is_stored_as_codes(const Column& column, const Profile& profile) {
  return column.stored_as == CellType::category ||
         (column.stored_as == CellType::string && profile.numbers == profile.filled() &&
          profile.all_whole && profile.units.empty() &&
          !holds_dates(profile, InferenceRules::full));
}

bool is_free_text(const Profile& profile, InferenceRules rules) {
  const bool is_full = rules == InferenceRules::full;
  const std::size_t distinct =
      profile.distinct_texts.count() + (is_full ? profile.distinct_codes.count() : 0);
  const std::size_t cells = profile.texts + profile.dates + (is_full ? profile.codes : 0);
  return distinct >= (is_full ? DistinctTexts::limit : DistinctTexts::limit / 2) ||
         (distinct >= many_values && 10 * distinct >= 9 * cells);
}

bool holds_text(const Profile& profile) {
  constexpr std::size_t max_mean_rows = 100;
  const bool is_worded = 2 * profile.texts > profile.filled() &&
                         2 * profile.worded_texts > profile.sampled_texts &&
                         2 * profile.distinct_wordings.count() > profile.worded_texts;
  if (is_free_text(profile, InferenceRules::full)) {
    return is_worded && 5 * profile.phrases > profile.sampled_texts;
  }
  const std::size_t distinct = profile.distinct_texts.count();
  return is_worded && distinct > 3 * many_values && max_mean_rows * distinct > profile.texts;
}

bool is_constant(const Profile& profile) {
  const std::size_t cells = profile.filled() + profile.missing;
  return (profile.numbers == cells && profile.lowest == profile.highest &&
          profile.units.size() < 2 && profile.misfits == 0) ||
         (profile.texts + profile.dates == cells && profile.distinct_texts.count() == 1);
}

bool counts_rows(const Profile& profile) {
  constexpr std::size_t min_rows = 10;
  const auto rows = static_cast<double>(profile.numbers);
  const bool complete = profile.missing == 0 && profile.numbers == profile.filled();
  const bool years = profile.lowest >= 1700 && profile.highest <= 2100;
  const bool shuffled = (profile.lowest == 0 || profile.lowest == 1) &&
                        profile.highest - profile.lowest + 1 == rows &&
                        2 * profile.sum == rows * (profile.lowest + profile.highest);
  return profile.numbers >= min_rows && complete && profile.all_whole && !years &&
         profile.units.empty() && (profile.rises_with_rows || shuffled);
}

bool is_row_index(const Profile& profile) {
  const bool complete = profile.missing == 0 && profile.numbers == profile.filled();
  // The indexes of several tables may follow each other, and a hash may collide.
  const std::size_t distinct = profile.distinct_numbers.count();
  const bool runs_on = profile.lowest <= 1 && 10 * profile.rises >= 9 * profile.numbers;
  const bool is_dense = profile.highest < 100 * static_cast<double>(profile.numbers);
  return complete && profile.all_whole && profile.lowest >= 0 && is_dense &&
         (1000 * distinct >= 999 * std::min(profile.numbers, DistinctTexts::limit) || runs_on);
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
