#pragma once

#include "descent/model/batch_predictor.hpp"

namespace descent {

/// What some members predict for a sample of the held-out rows, kept for fitting their weights and
/// the output head. Each array has the rows in one order.
struct HeldOutPredictions {
  std::size_t outputs = 0;
  /// For each member, its means, row by row.
  std::vector<std::vector<double>> members{};
  /// For each output: a target in its own units, or 1 for a class or label that is true and else 0.
  std::vector<double> labels{};
  /// As in the loss.
  std::vector<double> weights{};
  /// The same without the classes' weights.
  std::vector<double> row_weights{};
  /// The fold, or the part of the validation rows.
  std::vector<std::size_t> parts{};

  std::size_t rows() const { return weights.size(); }
  /// For the last member. Labels, weights and parts are taken with the first.
  void add(const BatchPredictor& predictor, const PredictedBatch& predicted, std::size_t i,
           std::size_t part);

  HeldOutPredictions without_part(std::size_t part) const;
  /// With the members' weighted mean as the only member.
  HeldOutPredictions mean_with(std::span<const double> shares) const;
};

/// A member without a share is left out, whatever it holds.
std::vector<double> weighted_mean(const std::vector<std::vector<double>>& members,
                                  std::span<const double> shares);

}  // namespace descent
