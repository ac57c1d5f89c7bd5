#include "descent/data/column_traits.hpp"

#include <algorithm>

namespace descent {
namespace {

constexpr std::size_t most_guessed_classes = 30;

/// Whether the others are mistakes: a tenth at most, or a single one.
bool prevails(std::size_t cells, std::size_t others) {
  return cells > others && (others == 1 || cells >= 9 * others);
}

}  // namespace

bool holds_numbers(const ColumnProfile& profile) {
  return prevails(profile.numbers, profile.texts);
}

bool holds_dates(const ColumnProfile& profile) {
  return prevails(profile.dates, profile.texts - profile.dates + profile.numbers);
}

bool is_free_text(const ColumnProfile& profile) {
  constexpr std::size_t fewest_to_tell = 20;
  const std::size_t distinct = profile.distinct_texts.count();
  return distinct == DistinctTexts::most ||
         (distinct >= fewest_to_tell && 10 * distinct >= 9 * profile.texts);
}

bool is_constant(const ColumnProfile& profile) {
  const std::size_t cells = profile.filled() + profile.missing;
  return (profile.numbers == cells && profile.lowest == profile.highest) ||
         (profile.texts == cells && profile.distinct_texts.count() == 1);
}

bool counts_rows(const ColumnProfile& profile) {
  constexpr std::size_t fewest_to_tell = 10;
  const auto rows = static_cast<double>(profile.numbers);
  const bool complete = profile.missing == 0 && profile.numbers == profile.filled();
  const bool years = profile.lowest >= 1700 && profile.highest <= 2100;
  const bool shuffled = (profile.lowest == 0 || profile.lowest == 1) &&
                        profile.highest - profile.lowest + 1 == rows &&
                        2 * profile.sum == rows * (profile.lowest + profile.highest);
  return profile.numbers >= fewest_to_tell && complete && profile.all_whole && !years &&
         (profile.rises_with_rows || shuffled);
}

bool has_few_whole_numbers(const ColumnProfile& profile) {
  const std::size_t distinct = profile.distinct_numbers.size();
  return distinct <= most_guessed_classes && (distinct <= 2 || 2 * distinct <= profile.numbers) &&
         profile.all_whole;
}

bool has_many_numbers(const ColumnProfile& profile) {
  return profile.distinct_numbers.size() >
         std::max(most_guessed_classes, profile.distinct_texts.count());
}

bool is_yes_or_no(const ColumnProfile& profile) {
  return profile.texts == profile.truths && profile.all_whole && profile.lowest >= 0 &&
         profile.highest <= 1;
}

}  // namespace descent
