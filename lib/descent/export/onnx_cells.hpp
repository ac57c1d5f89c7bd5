#pragma once

#include <map>

#include "descent/formats/onnx.hpp"
#include "descent/table/table.hpp"

namespace descent::onnx {

/// What a Table would hold of a graph's inputs, with markers and renames applied. All members of an
/// ensemble share it.
struct Cells {
  /// The numeric columns side by side, as floats less their offsets. Empty if there are none.
  Name numbers;
  /// For each date, its seconds as doubles of the shape [rows, 1]. For each categorical column, the
  /// place among its categories: one past the last is an unseen one, and the next a missing cell.
  std::map<std::string, Name> by_column;
  /// For each text column, what Table::text_in gives.
  std::map<std::string, Name> texts;
  /// By column and form, whether a cell has it, as booleans of the shape [rows, 1]. A graph gets
  /// numbers and no text, so that holds only for a sentinel.
  std::map<std::pair<std::string, std::string>, Name> forms;
};

/// Declares an input for each of the schema's. Call it first, so that they get their own names.
/// With `as_matrix` it declares one, which has them as its columns in the file's order.
Cells add_inputs(Builder& graph, const Schema& schema, bool as_matrix);

}  // namespace descent::onnx
