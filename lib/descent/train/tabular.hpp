#pragma once

#include <string>

namespace descent {

/// All that the preset may know of a table. The defaults stand in until it is read.
struct TableFacts {
  std::size_t rows = 10'000;
  /// Numeric inputs, with those made from dates.
  std::size_t numbers = 10;
  /// Categorical inputs.
  std::size_t categories = 0;
  /// 0 unless the task is classification.
  std::size_t classes = 0;
};

/// What `preset: tabular` stands for on such a table, as YAML. docs/accuracy.md gives the
/// measurements.
std::string tabular_recipe(const TableFacts& table);

}  // namespace descent
