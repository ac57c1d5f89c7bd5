#pragma once

#include <filesystem>

#include "descent/core/log.hpp"
#include "descent/model/model.hpp"
#include "descent/report/model_checks.hpp"

namespace descent {

/// Permutation importance (Breiman, 2001): how much worse a model gets when one column's cells are
/// shuffled among the rows. All inputs that are made from the column move together.
struct Importance {
  static constexpr std::size_t max_rows = 2000;
  static constexpr std::size_t shuffles = 5;

  struct Effect {
    std::string column;
    /// The mean over the shuffles, and their standard deviation.
    double loss_increase = 0;
    double spread = 0;
    /// The mean change of the task's main metric.
    double metric_change = 0;
  };

  std::string part;
  std::size_t rows = 0;
  std::string metric;
  /// The most important first.
  std::vector<Effect> effects{};
};

Importance permutation_importance(const Model& model, const Table& table, const ShownRows& shown);

/// Reads the run's data again. Throws InputError if it is gone or has changed.
Importance importance_of_run(const std::filesystem::path& folder, Log& log);

}  // namespace descent
