#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "descent/table/convert.hpp"

namespace descent {

/// Gives the place of an odd cell's form, or nothing if the column does not take it.
using FormFinder =
    std::function<std::optional<std::size_t>(const DictionaryEntry&, const std::string& fault)>;

/// The first cell of a column that cannot be converted. Without one, `reason` is empty.
struct ColumnFault {
  std::size_t row = SIZE_MAX;
  std::string reason = {};
  /// Whether the cell could have several values, as other cells of its column may too.
  bool is_ambiguous = false;
};

struct ColumnOutcome {
  ColumnFault fault = {};
  UnknownCells::Count unknown = {};
  UnknownCells::Count invalid = {};
};

/// Converts the chunk's column at `index`. `cells` starts at the column's first cell, and has
/// `width` for each row.
ColumnOutcome convert_column(const Schema& schema, std::size_t index, ParsedChunk& chunk,
                             DateOrder order, const CategoryIndex* categories,
                             const FormFinder& find_form, std::span<float> cells,
                             std::size_t width);

}  // namespace descent
