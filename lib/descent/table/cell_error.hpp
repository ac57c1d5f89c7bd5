#pragma once

#include <string>
#include <vector>

#include "descent/core/error.hpp"
#include "descent/table/schema.hpp"

namespace descent {

/// A cell that does not fit its column.
struct BadCell {
  /// Names the cell, its fault and the remedies.
  std::string message;
  std::string column;
  ColumnKind kind = ColumnKind::numeric;
  Role role = Role::input;
  /// Empty if the cell could mean several things, so that its whole column is in doubt.
  std::string text = {};
};

/// Has the first bad cell of one or more columns. Its message is that of the earliest.
class CellError : public InputError {
 public:
  explicit CellError(std::vector<BadCell> cells)
      : InputError(cells.front().message), cells_(std::move(cells)) {}

  const std::vector<BadCell>& cells() const { return cells_; }

 private:
  std::vector<BadCell> cells_;
};

}  // namespace descent
