#pragma once

#include <cstdint>
#include <vector>

#include "descent/table/table.hpp"

namespace descent {

/// A row with all the inputs of an earlier one.
struct Duplicate {
  std::uint32_t row;
  std::uint32_t original;
};

/// The copies among the rows of the training files, in order. A model that has seen one of a pair
/// knows the other by heart, so a split must not part them. Rows that repeat by nature, as new rows
/// will too, are no copies.
std::vector<Duplicate> find_duplicates(const Table& table, int format = current_format);

}  // namespace descent
