#pragma once

#include <optional>

#include "descent/core/value.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// All that a preset may know of a table. The defaults stand in until it is read.
struct TableShape {
  Task task = Task::automatic;
  std::size_t rows = 10'000;
  /// Numeric inputs, with those made from dates and texts.
  std::size_t numbers = 10;
  /// Categorical inputs.
  std::size_t categories = 0;
  std::size_t texts = 0;
  /// 0 unless the task is classification.
  std::size_t classes = 0;
  /// How many folds there can be: the groups, or else the rows.
  std::size_t groups = 10'000;
  /// The format of the run, which may have begun under an earlier version.
  int format = current_format;
};

enum class Preset : std::uint8_t { tabular, tabular_best };
std::vector<std::string> choice_names(Preset);

/// The options that the preset stands for on such a table. docs/accuracy.md gives the measurements.
/// Its members are the head of the portfolio, and under a time limit as many more as may fit it.
Value tabular_preset(Preset preset, const TableShape& table, std::optional<double> time_limit);

}  // namespace descent
