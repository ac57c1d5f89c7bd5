#pragma once

#include "descent/core/value.hpp"

namespace descent {

/// All that the preset may know of a table. The defaults stand in until it is read.
struct TableShape {
  std::size_t rows = 10'000;
  /// Numeric inputs, with those made from dates.
  std::size_t numbers = 10;
  /// Categorical inputs.
  std::size_t categories = 0;
  /// 0 unless the task is classification.
  std::size_t classes = 0;
  /// How many folds there can be: the groups, or else the rows.
  std::size_t groups = 10'000;
};

/// The options that `preset: tabular` stands for on such a table. docs/accuracy.md gives the
/// measurements.
Value tabular_preset(const TableShape& table);

}  // namespace descent
