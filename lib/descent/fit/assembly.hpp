#pragma once

#include "descent/fit/observer.hpp"
#include "descent/fit/plan.hpp"

namespace descent {

struct Assembly {
  Model model;
  /// For each of the members: its weight, and its own validation metrics.
  std::vector<double> weights;
  std::vector<Metrics> member_metrics;
  /// The folds, or parts of the validation rows. Each has the weights and the head that the other
  /// parts give, so that choosing them flatters no score.
  std::vector<HeldOut> held_out;
  /// The validation metrics of all those parts together and the test metrics. Both are there for
  /// each fold too, unless its model is a network as it was trained.
  Metrics metrics;
  std::vector<Metrics> fold_metrics;
  Thresholds thresholds;
};

/// Takes members that have all their networks. Weighs them and fits the output head, on the
/// held-out rows.
Assembly assemble(const Plan& plan, std::vector<Model> members, ThreadPool& pool);

/// The members' networks as one model, without a schema. Those of weight 0 are left out.
Model join_members(const Plan& plan, const std::vector<Model>& members,
                   std::span<const double> weights);

/// The networks of a cross-validation's model that did not train on one fold.
Model networks_of_fold(const Model& model, std::size_t fold, std::size_t folds);

}  // namespace descent
