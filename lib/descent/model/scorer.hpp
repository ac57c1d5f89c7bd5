#pragma once

#include "descent/model/inference.hpp"
#include "descent/model/tallies.hpp"

namespace descent {

/// Scores predictions as they come. Each row counts by its weight, however they are cut into
/// batches. Only the loss also heeds class weights.
class Scorer {
 public:
  /// Of the model, only the loss, the task and the number of outputs matter.
  explicit Scorer(const Model& model);

  /// May be called with different models, such as each fold's for its own validation rows.
  void add(Inference& inference, std::span<const std::uint32_t> rows);
  /// One batch that the inference gave.
  void add_batch(const Inference& inference, ConstMatrix outputs, const Batch& batch);

  /// In the order of `metric_names`, each name after `prefix`. If an output was not finite, all are
  /// NaN.
  Metrics result(const std::string& prefix = {});

  /// Empty unless the task is classification.
  ConfusionMatrix confusion() const;

 private:
  void add_row(const Encoder& encoder, std::span<const float> outputs,
               std::span<const float> targets, double weight);

  Task task_;
  LossMeter meter_;
  ClassTally classes_;
  std::vector<ErrorTally> errors_;
  std::vector<double> decoded_;
  /// Those with a loss, which a row of an unknown class lacks.
  double rows_ = 0;
  double loss_ = 0;
  bool all_finite_ = true;
};

/// The metrics of a bound model on some rows.
Metrics score(Inference& inference, std::span<const std::uint32_t> rows,
              const std::string& prefix = {});

}  // namespace descent
