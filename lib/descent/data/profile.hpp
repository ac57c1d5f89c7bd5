#pragma once

#include <cstddef>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "descent/data/draft.hpp"
#include "descent/data/evidence.hpp"
#include "descent/data/file_rows.hpp"
#include "descent/data/text_index.hpp"

namespace descent {

/// What the first pass saw in one column. Its size is bounded, whatever the file's.
struct ColumnProfile {
  static constexpr std::size_t most_numbers = 64;

  // Each cell is one of these.
  std::size_t missing = 0;
  std::size_t numbers = 0;
  std::size_t fillers = 0;
  std::size_t texts = 0;
  // Some of the texts.
  std::size_t dates = 0;
  std::size_t truths = 0;

  // Of the finite numbers.
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  double sum = 0;
  bool all_whole = true;
  /// Whether each number exceeds the file's first by the rows between them.
  bool rises_with_rows = true;
  /// The first distinct numbers; kept only for a target.
  std::set<double> distinct_numbers;

  DistinctTexts distinct_texts;
  /// With its place.
  std::string first_text;
  /// Whether any date is not at midnight.
  bool has_time = false;

  std::size_t filled() const { return numbers + fillers + texts; }
};

/// What the first pass saw in one file.
struct FileProfile {
  std::size_t rows = 0;
  std::size_t dropped = 0;
  // For each column.
  std::vector<Evidence> marks;
  std::vector<Evidence> date_orders;
};

/// Reads the rows, and adds them to their columns' profiles and to the draft, if there is one.
FileProfile profile_rows(FileRows& rows, const CellParser& parser, const TableLayout& layout,
                         std::vector<ColumnProfile>& profiles, Sharing sharing,
                         Draft* draft = nullptr);

}  // namespace descent
