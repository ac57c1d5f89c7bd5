#pragma once

#include <cstddef>
#include <limits>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "descent/data/labelled_rows.hpp"

namespace descent {

/// What the first pass saw in one column. Its size is bounded, whatever the file's.
struct ColumnProfile {
  static constexpr std::size_t most_texts = 50'000;
  static constexpr std::size_t most_numbers = 64;

  std::size_t missing = 0;
  std::size_t numbers = 0;
  std::size_t texts = 0;

  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  /// The first distinct numbers; kept only for a target.
  std::set<double> distinct_numbers;
  /// Hashes of the first distinct texts.
  std::unordered_set<std::size_t> distinct_texts;

  std::string first_text;
  std::string first_text_place;
};

/// Adds the rows to the profile of each column that is not ignored; returns how many there were.
std::size_t profile_rows(LabelledRows& rows, const std::vector<Column>& columns,
                         std::vector<ColumnProfile>& profiles);

}  // namespace descent
