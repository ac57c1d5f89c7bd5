#pragma once

#include "descent/model/batch_predictor.hpp"
#include "descent/model/metrics/accumulators.hpp"

namespace descent {

/// Scores predictions as they come. Each row counts by its weight, however they are cut into
/// batches. Only the loss also heeds class weights.
class Scorer {
 public:
  /// Of the model, only the loss and the meaning of the outputs matter.
  explicit Scorer(const Model& model);

  /// May be called with different models, such as each fold's for its own validation rows.
  void add(BatchPredictor& predictor, std::span<const std::uint32_t> rows);
  /// One batch that the predictor gave.
  void add_batch(const BatchPredictor& predictor, const PredictedBatch& predicted);

  /// In the order of `metric_names`, each name after `prefix`. If an output was not finite, all are
  /// NaN.
  Metrics result(const std::string& prefix = {});

  /// The metrics of one of so many targets by itself.
  Metrics of_target(std::size_t target, std::size_t targets);
  /// It has no classes in a regression.
  ClassAccumulator& classes() { return classes_; }

 private:
  void add_row(const BatchPredictor& predictor, const PredictedBatch& predicted, std::size_t i);
  void add_amounts(const BatchPredictor& predictor, std::span<const double> values,
                   std::size_t row);

  void add_to_registered(const BatchPredictor& predictor, std::span<const double> values,
                         std::size_t row);

  Task task_;
  std::vector<std::string> names_;
  double tweedie_power_;
  LossMeter meter_;
  ClassAccumulator classes_;
  std::vector<ErrorAccumulator> errors_;
  /// The metrics that a program has registered, and the row that they are given.
  std::vector<std::pair<std::string, std::unique_ptr<MetricSum>>> registered_;
  std::vector<double> predicted_;
  std::vector<double> actual_;
  /// The pinball loss or the deviance, summed over outputs and rows, and the weight of those.
  double own_error_ = 0;
  double own_weight_ = 0;
  /// Those with a loss, which a row of an unknown class lacks.
  double rows_ = 0;
  bool all_finite_ = true;
};

/// The metrics of a bound model on some rows.
Metrics score(BatchPredictor& predictor, std::span<const std::uint32_t> rows,
              const std::string& prefix = {});

}  // namespace descent
