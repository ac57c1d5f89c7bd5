#pragma once

#include "descent/model/inference.hpp"
#include "descent/model/metrics.hpp"

namespace descent {

/// Scores a model on rows of a table. All three arguments must outlive it.
class Evaluator {
 public:
  Evaluator(const Model& model, const Table& table, Team& team = Team::solo());

  /// In the order of `metric_names`, each name with `prefix` before it.
  Metrics score(std::span<const std::uint32_t> rows, const std::string& prefix = {});

 private:
  const Model& model_;
  Inference inference_;
  LossMeter meter_;
};

}  // namespace descent
