#pragma once

#include <span>
#include <vector>

#include "descent/model/metrics.hpp"

// Running sums behind the metrics, which are defined as in scikit-learn with `sample_weight`.
namespace descent {

/// Counts of rows, unweighted, by true class (rows) and predicted class (columns).
using ConfusionMatrix = std::vector<std::vector<std::int64_t>>;

/// One class or label against all the rest.
class BinaryTally {
 public:
  void add(bool is_true, bool is_predicted, double weight);
  /// For the area under the curve.
  void add_score(bool is_true, double probability, double weight);

  bool occurs() const { return trues_ > 0; }
  bool occurs_or_is_predicted() const { return trues_ + predictions_ > 0; }
  double recall() const { return hits_ / trues_; }
  double f1() const { return occurs_or_is_predicted() ? 2 * hits_ / (trues_ + predictions_) : 0; }
  /// The chance that a true row scores above a false one, a tie counting half. NaN without both
  /// kinds.
  double roc_auc();

 private:
  double hits_ = 0;
  double trues_ = 0;
  double predictions_ = 0;
  /// Each a probability and its row's weight.
  std::vector<std::pair<float, float>> true_scores_;
  std::vector<std::pair<float, float>> false_scores_;
};

/// For classification and for multi-label targets.
class ClassTally {
 public:
  /// Past these the confusion matrix is left out and `roc_auc` is NaN, to bound the memory.
  static constexpr std::size_t max_confused_classes = 256;
  static constexpr std::size_t max_scores = std::size_t{1} << 26U;

  explicit ClassTally(std::size_t classes);

  void add_class(std::span<const double> probabilities, std::size_t truth, double weight);
  /// A miss, with no log loss. All such rows count as one further class.
  void add_unknown_class(std::span<const double> probabilities, double weight);
  void add_labels(std::span<const double> probabilities, std::span<const float> truths,
                  double weight);

  Metrics result(Task task);
  const ConfusionMatrix& confusion() const { return confusion_; }

 private:
  void add_prediction(std::span<const double> probabilities, std::size_t truth, double weight);
  void add_score(std::size_t label, bool is_true, double probability, double weight);

  std::vector<BinaryTally> labels_;
  ConfusionMatrix confusion_;
  double rows_ = 0;
  double unknown_rows_ = 0;
  double correct_rows_ = 0;
  double log_loss_ = 0;
  std::size_t scores_ = 0;
};

/// For one target of a regression.
class ErrorTally {
 public:
  void add(double prediction, double truth, double weight);

  double rmse() const;
  double mae() const { return absolute_error_ / rows_; }
  /// NaN for a constant target.
  double r2() const;

 private:
  double rows_ = 0;
  double squared_error_ = 0;
  double absolute_error_ = 0;
  double mean_ = 0;
  double squared_deviation_ = 0;
};

/// Each metric's mean over the targets.
Metrics regression_metrics(std::span<const ErrorTally> targets);

}  // namespace descent
