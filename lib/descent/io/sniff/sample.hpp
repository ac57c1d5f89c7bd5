#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/io/read_options.hpp"

namespace descent {

/// A row of a trial reading.
struct SampleRow {
  std::vector<std::string> cells;
  std::size_t line = 0;

  /// The width without empty cells at the end.
  std::size_t extent() const;
  /// Empty beyond the row's end.
  std::string_view at(std::size_t column) const;
  /// Whether no cell looks like a value.
  bool is_wordy() const;
};

using SampleRows = std::span<const SampleRow>;

/// The text from a line on, which counts from 1.
std::string_view from_line(std::string_view text, std::size_t first_line);

/// The first rows that hold anything, from `first_line` on. Never fails on a quote.
std::vector<SampleRow> read_sample(std::string_view text, char separator, std::size_t first_line,
                                   std::size_t max_rows);

/// "(150 rows)" or "(150 rows affected)", with which databases end a result.
bool is_row_count(const std::vector<std::string>& cells);

/// A number as people write it, with any marks, or a date or time in digits. This only has to tell
/// values from names; what a cell means is decided later.
bool looks_like_value(std::string_view cell);
/// Neither a value nor a marker of a missing one.
bool looks_like_word(std::string_view cell);
/// Whether the column has more values than words.
bool holds_values(SampleRows rows, std::size_t column);
/// The width above 1 that most rows have; the earliest wins a tie. 1 if there is none.
std::size_t usual_width(SampleRows rows);

/// The separator that a first line such as `sep=;` declares.
std::optional<char> declared_separator(std::string_view text);

/// Among the separators that give the rows one width, the one that finds a header, and then the
/// most numeric columns. Nothing if the text is one column. `names` are the expected ones, if any.
std::optional<char> guess_separator(std::string_view text, std::size_t first_line,
                                    const std::vector<std::string>& names);

/// For a message.
std::string describe_separator(char separator);

/// Whether the first row names the columns of the others. Logs a doubtful answer.
bool guess_header(SampleRows rows, const std::string& name, const Expected& expected, Log& log);

/// Whether the first row has words, and only words, above the columns that hold values.
bool stands_over_values(SampleRows rows);

/// Whether the first row, which is below the header, holds units or further names.
bool is_second_heading(SampleRows rows, const std::vector<std::string>& known_words);

/// Whether at least half of the row's cells, or of the names, match.
bool spells_names(const SampleRow& row, const std::vector<std::string>& names);

}  // namespace descent
