#pragma once

#include <bitset>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "descent/table/parsed_chunk.hpp"
#include "descent/table/text_hash.hpp"

namespace descent {

/// What the training files hold in one column. Its size is bounded, whatever theirs is.
struct ColumnStatistics {
  static constexpr std::size_t max_frequencies = 1000;
  static constexpr std::size_t max_units = 16;
  /// The years before and after these are near a placeholder.
  static constexpr int first_usual_year = 1910;
  static constexpr int last_usual_year = 2089;

  // Each cell is one of these.
  std::size_t missing = 0;
  std::size_t fillers = 0;
  std::size_t numbers = 0;
  std::size_t dates = 0;
  std::size_t texts = 0;

  // Of the finite numbers.
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  double sum = 0;
  bool all_whole = true;
  /// Whether each number exceeds its file's first by the rows between them.
  bool rises_with_rows = true;
  /// For a column without a name, how many exceed the one before by 1.
  std::size_t rises = 0;
  /// The hashes that occur. Their count tells a few distinct numbers from many.
  std::bitset<256> number_hashes;
  /// For a target, how often each number occurs, until there are too many.
  std::map<double, std::size_t> frequencies;

  // Some of the numbers.
  /// Those that the file's decimal mark does not read.
  std::size_t misfits = 0;
  std::size_t zero_padded = 0;
  /// Such as 20240305.
  std::size_t digit_dates = 0;
  /// Such as 0 and 99999999 among those.
  std::size_t digit_placeholders = 0;
  /// Such as `2A`.
  std::size_t short_codes = 0;
  /// Whether there are such as `5K`, `5B` and `5.5B`.
  bool has_k = false;
  bool has_whole_b = false;
  bool has_fractional_b = false;
  /// By their unit. Those beyond the limit are under `?`.
  std::map<std::string, std::size_t, std::less<>> units;
  double highest_percent = 0;
  /// Those that may be codes: the padded ones, and those with a unit.
  std::size_t codes = 0;
  DistinctTexts distinct_codes;
  /// For a column without a name or with that of an ID, and for numbers too long for a double.
  DistinctTexts distinct_numbers;
  std::size_t long_numbers = 0;

  /// Of the texts and the dates.
  DistinctTexts distinct_texts;
  std::string first_text;
  std::size_t booleans = 0;
  /// Of a sample of the distinct texts: its size; those that are mostly letters; those of these
  /// that have several words; and how many differ in more than their digits.
  std::size_t sampled_texts = 0;
  std::size_t worded_texts = 0;
  std::size_t phrases = 0;
  DistinctTexts distinct_wordings;
  /// Of that sample: their forms, and how many are such as `V27`.
  DistinctTexts distinct_forms;
  std::size_t lettered_codes = 0;
  /// Of a sample of the texts and the numbers with a unit: its size; how many have a word beside
  /// another part, as `12 Elm St` does; and the forms of those.
  std::size_t sampled_cells = 0;
  std::size_t named_cells = 0;
  DistinctTexts distinct_names;
  /// The usual markers that occur, and for a target the fillers.
  std::set<std::string, std::less<>> markers;
  std::map<std::string, std::size_t, std::less<>> target_fillers;
  /// Whether the texts all are such as `EU`, or such as `EMEA`; and whether one names a region.
  bool all_two_capitals = true;
  bool all_capitals = true;
  bool names_a_region = false;

  bool placeholder_has_time = false;
  // Of the dates that are no placeholders.
  std::size_t real_dates = 0;
  /// Those that come near the placeholders of 1900 and 2100, or lie beyond them.
  std::size_t early_dates = 0;
  std::size_t late_dates = 0;
  bool has_time = false;
  /// Those that name a zone, and those that have a time and name none.
  std::size_t zoned_times = 0;
  std::size_t local_times = 0;
  /// Among those that are written with their century.
  int first_year = 9999;
  int last_year = 0;
  std::bitset<100> first_short_years;
  std::bitset<100> last_short_years;

  std::size_t filled() const { return fillers + numbers + dates + texts; }

  void begin_file() { start_.reset(); }
  /// `records_before` counts those of the chunk's file, dropped ones too.
  void add(const ParsedChunk& chunk, std::size_t index, const Column& column,
           std::size_t records_before);

 private:
  void add_numbers(std::span<const double> values);
  void add_numbers_of(const Column& column, std::span<const double> values);
  void add_number_entry(const DictionaryEntry& entry);
  void add_text(const DictionaryEntry& entry);
  void add_wording(std::string_view text);
  void add_name(std::string_view text);
  void add_long_numbers(const ParsedChunk& chunk, std::size_t index);
  void add_date(const Date& date, std::size_t rows);
  void follow_rise(const ParsedChunk& chunk, std::size_t index, std::size_t records_before);

  /// The file's first number, less its row.
  std::optional<double> start_;
  double previous_ = 0;
  std::size_t tried_as_dates_ = 0;
};

}  // namespace descent
