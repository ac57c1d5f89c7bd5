#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// The first rows that hold anything, from `first_line` on. Never fails on a quote.
std::vector<SampleRow> read_sample(std::string_view text, char separator, std::size_t first_line,
                                   std::size_t most_rows);

/// A number as people write it, with any marks, or a date or time in digits. This only has to tell
/// values from names; what a cell means is decided later.
bool looks_like_value(std::string_view cell);
/// Neither a value nor a marker of a missing one.
bool looks_like_word(std::string_view cell);
/// Whether the column has more values than words.
bool holds_values(SampleRows rows, std::size_t column);
/// The width above 1 that most rows have; the earliest wins a tie. 1 if there is none.
std::size_t usual_width(SampleRows rows);

}  // namespace descent
