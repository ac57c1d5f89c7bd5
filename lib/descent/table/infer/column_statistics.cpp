#include "descent/table/infer/column_statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "descent/core/text.hpp"
#include "descent/io/cells/markers.hpp"
#include "descent/table/forms.hpp"

namespace descent {
namespace {

/// From here on, different whole numbers share a double.
constexpr double inexact = 0x1p53;
constexpr std::size_t max_sampled = 2000;

/// Quicker than std::floor where the processor's baseline has no instruction for that.
bool is_whole(double number) {
  constexpr double without_fractions = 0x1p52;
  return std::abs(number) >= without_fractions ||
         number == static_cast<double>(static_cast<std::int64_t>(number));
}

}  // namespace

void ColumnStatistics::add(const ParsedChunk& chunk, std::size_t index, const Column& column,
                           std::size_t records_before) {
  const ParsedColumn& parsed = chunk.column(index);
  numbers += parsed.votes.numbers;
  first_short_years |= parsed.votes.first_years;
  last_short_years |= parsed.votes.last_years;
  if (parsed.votes.numbers > 0) {
    add_numbers(parsed.numbers);
    add_numbers_of(column, parsed.numbers);
    follow_rise(chunk, index, records_before);
    add_long_numbers(chunk, index);
  }
  for (const DictionaryEntry& entry : parsed.dictionary) {
    if (entry.is_missing_in(column)) {
      missing += entry.rows;
      if (!entry.text.empty() && is_usual_marker(entry.text)) {
        markers.emplace(entry.text);
      }
    } else if (entry.kind == DictionaryEntry::Kind::filler && column.role != Role::target) {
      fillers += entry.rows;
    } else if (entry.kind == DictionaryEntry::Kind::number) {
      add_number_entry(entry);
    } else if (entry.kind == DictionaryEntry::Kind::date) {
      dates += entry.rows;
      distinct_texts.add(entry.text);
      add_date(*parsed.dates[entry.date].any(), entry.rows);
    } else {
      add_text(entry);
      if (entry.kind == DictionaryEntry::Kind::filler) {
        target_fillers[std::string(entry.text)] += entry.rows;
      }
    }
  }
}

void ColumnStatistics::add_numbers(std::span<const double> values) {
  // Copies, which can stay in registers.
  auto [low, high, total, whole] = std::tuple(lowest, highest, sum, all_whole);
  for (const double number : values) {
    if (std::isfinite(number)) {
      low = std::min(low, number);
      high = std::max(high, number);
      total += number;
      whole = whole && is_whole(number);
      const auto bits = std::bit_cast<std::uint64_t>(number);
      number_hashes[((bits ^ (bits >> 32U)) * 0x9E3779B97F4A7C15U) >> 56U] = true;
    }
  }
  std::tie(lowest, highest, sum, all_whole) = std::tie(low, high, total, whole);
}

/// What takes longer, and so is done only for the columns that need it.
void ColumnStatistics::add_numbers_of(const Column& column, std::span<const double> values) {
  constexpr std::size_t patience = 100;
  const bool is_target = column.role == Role::target;
  const bool may_be_id = column.is_unnamed || column.is_named_like_an_id;
  const auto may_be_dates = [&] { return tried_as_dates_ < 2 * digit_dates + patience; };
  for (const double number : values) {
    const bool counts = is_target && frequencies.size() <= max_frequencies;
    if (!counts && !may_be_id && !may_be_dates()) {
      return;
    }
    if (!std::isfinite(number)) {
      continue;
    }
    if (counts) {
      ++frequencies[number];
    }
    if (may_be_id && std::abs(number) < inexact) {
      rises += number == std::exchange(previous_, number) + 1 ? 1 : 0;
      distinct_numbers.add({reinterpret_cast<const char*>(&number), sizeof number});
    }
    if (may_be_dates()) {
      ++tried_as_dates_;
      if (const std::optional<Date> date = date_of_digits(number)) {
        ++digit_dates;
        add_date(*date, 1);
      }
      digit_placeholders += is_digit_placeholder(number) ? 1 : 0;
    }
  }
}

void ColumnStatistics::add_long_numbers(const ParsedChunk& chunk, std::size_t index) {
  const std::span<const double> values = chunk.column(index).numbers;
  for (std::size_t row = 0; std::max(highest, -lowest) >= inexact && row < values.size(); ++row) {
    const std::string_view text = chunk.written(row, index);
    if (std::abs(values[row]) >= inexact && !text.empty() &&
        std::ranges::all_of(text.substr(1), is_digit)) {
      ++long_numbers;
      distinct_numbers.add(text);
    }
  }
}

void ColumnStatistics::follow_rise(const ParsedChunk& chunk, std::size_t index,
                                   std::size_t records_before) {
  const std::span<const double> values = chunk.column(index).numbers;
  for (std::size_t row = 0; rises_with_rows && row < values.size(); ++row) {
    const double start = values[row] - static_cast<double>(records_before + chunk.record_of(row));
    rises_with_rows = start == start_.value_or(start);
    start_ = start;
  }
}

void ColumnStatistics::add_number_entry(const DictionaryEntry& entry) {
  const auto& [value, unit] = entry.quantity;
  if (!unit.empty()) {
    units[units.size() < max_units || units.contains(unit) ? unit : "?"] += entry.rows;
  }
  if (unit == units::percent) {
    highest_percent = std::max(highest_percent, value);
  }
  if (unit == units::magnitude) {
    has_k = has_k || entry.text.ends_with('K') || entry.text.ends_with('k');
    bool& has_b = entry.with_point || entry.with_comma ? has_fractional_b : has_whole_b;
    has_b = has_b || entry.text.ends_with('B');
  }
  short_codes += !unit.empty() && is_short_code(entry.text) ? entry.rows : 0;
  misfits += std::isnan(value) ? entry.rows : 0;
  zero_padded += entry.is_zero_padded() ? entry.rows : 0;
  if (entry.is_zero_padded() || !(unit.empty() || is_sign(unit))) {
    codes += entry.rows;
    const std::size_t known = distinct_codes.count();
    distinct_codes.add(entry.text);
    distinct_codes.count() > known ? add_name(entry.text) : void();
  }
}

void ColumnStatistics::add_text(const DictionaryEntry& entry) {
  static constexpr auto regions =
      std::to_array<std::string_view>({"EU", "US", "EMEA", "APAC", "LATAM"});
  if (texts == 0) {
    first_text = entry.text;
  }
  const bool all_booleans = booleans == texts;
  texts += entry.rows;
  booleans += all_booleans && parse_boolean(entry.text) ? entry.rows : 0;
  const std::size_t known = distinct_texts.count();
  distinct_texts.add(entry.text);
  if (distinct_texts.count() > known && sampled_texts < max_sampled) {
    add_wording(entry.text);
    add_name(entry.text);
  }
  all_capitals = all_capitals && std::ranges::all_of(entry.text, [](char letter) {
                   return letter >= 'A' && letter <= 'Z';
                 });
  all_two_capitals = all_two_capitals && all_capitals && entry.text.size() == 2;
  names_a_region = names_a_region || (all_capitals && std::ranges::count(regions, entry.text) > 0);
}

void ColumnStatistics::add_wording(std::string_view text) {
  const auto is_beyond_ascii = [](char byte) { return (byte & 0x80) != 0; };
  std::string wording(text);
  const std::size_t digits = std::erase_if(wording, is_digit);
  const std::size_t foreign = std::ranges::count_if(text, is_beyond_ascii);
  const std::size_t letters = foreign + std::ranges::count_if(text, is_letter);
  ++sampled_texts;
  distinct_forms.add(form_of(text));
  lettered_codes +=
      is_letter(text.front()) && is_digit(text.back()) && text.find(' ') == std::string_view::npos
          ? 1
          : 0;
  if (letters >= 3 && letters >= 3 * digits) {
    ++worded_texts;
    // Chinese and Japanese have no spaces, and three bytes for each character.
    phrases += text.find_first_of(" ,;|") != std::string_view::npos || foreign >= 12 ? 1 : 0;
    distinct_wordings.add(wording);
  }
}

void ColumnStatistics::add_name(std::string_view text) {
  if (sampled_cells == max_sampled) {
    return;
  }
  ++sampled_cells;
  const auto is_word_byte = [](char byte) { return is_letter(byte) || (byte & 0x80) != 0; };
  const auto word = std::ranges::search_n(text, 3, true, {}, is_word_byte);
  if (!word.empty() && text.find(' ') != std::string_view::npos) {
    ++named_cells;
    distinct_names.add(form_of(text));
  }
}

void ColumnStatistics::add_date(const Date& date, std::size_t rows) {
  static const std::vector<TimeSpan> placeholders = DateFormat().placeholders(InferenceRules::full);
  const double seconds = date.seconds(DateFormat().first_year);
  const bool is_placeholder = std::ranges::any_of(placeholders, [&](const TimeSpan& span) {
    return seconds >= span.from && seconds < span.until;
  });
  const bool is_midnight = std::fmod(date.time, seconds_per_day) == 0;
  placeholder_has_time = placeholder_has_time || (is_placeholder && !is_midnight);
  if (is_placeholder) {
    return;
  }
  has_time = has_time || !is_midnight;
  real_dates += rows;
  zoned_times += date.has_zone ? rows : 0;
  local_times += date.has_zone || is_midnight ? 0 : rows;
  if (!date.lacks_century) {
    early_dates += date.year < first_usual_year ? rows : 0;
    late_dates += date.year > last_usual_year ? rows : 0;
    first_year = std::min<int>(first_year, date.year);
    last_year = std::max<int>(last_year, date.year);
  }
}

}  // namespace descent
