#pragma once

#include <cstdint>
#include <vector>

#include "descent/table/table.hpp"

namespace descent {

/// A row whose inputs all equal those of an earlier row.
struct Duplicate {
  std::uint32_t row;
  std::uint32_t original;
};

/// Finds the duplicates among the rows of the training files, in order. A model that has seen one
/// row of a pair has memorized the other, so a split must keep them together. Rows that repeat
/// naturally, as new rows will too, do not count as duplicates.
std::vector<Duplicate> find_duplicates(const Table& table, int format = current_format);

}  // namespace descent
