#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "descent/model/metrics/metrics.hpp"
#include "descent/model/metrics/ranking.hpp"
#include "descent/model/output_head.hpp"

// Running sums behind the metrics, which are defined as in scikit-learn with `sample_weight`.
namespace descent {

/// Counts of rows, unweighted, by true class (rows) and predicted class (columns).
using ConfusionMatrix = std::vector<std::vector<std::int64_t>>;

/// One class or label against all the rest.
struct BinaryAccumulator {
  double hits = 0;
  double trues = 0;
  double predictions = 0;
  Ranking ranking;

  void add(bool is_true, bool is_predicted, double weight);
  /// Precision, recall and F1 are 0 if their denominator is 0.
  double precision() const { return predictions > 0 ? hits / predictions : 0; }
  double recall() const { return trues > 0 ? hits / trues : 0; }
  double f1() const { return hits > 0 ? 2 * hits / (trues + predictions) : 0; }
};

/// A reliability diagram. It sorts predicted probabilities into ten bins of equal width, and
/// records how often they came true.
struct Reliability {
  struct Bin {
    std::int64_t rows = 0;
    double weight = 0;
    double predicted = 0;
    double observed = 0;
  };

  std::array<Bin, 10> bins{};

  void add(bool is_true, double probability, double weight);
  /// The mean gap between the predicted probability and the observed frequency. Each bin is
  /// weighted by its rows.
  double calibration_error() const;
};

/// For classification and for multi-label targets.
class ClassAccumulator {
 public:
  /// These two limits bound the memory. With more classes than the first, the confusion matrix is
  /// left out. With more scores than the second, the areas under curves are NaN.
  static constexpr std::size_t max_confused_classes = 256;
  static constexpr std::size_t max_scores = std::size_t{1} << 26U;

  explicit ClassAccumulator(const OutputEncoding& encoding);

  /// Adds one row of a classification. A row whose true class is unknown counts as a miss, and has
  /// no log loss. All such rows count as one further class.
  void add_class(const OutputHead& head, std::span<const double> probabilities,
                 std::optional<std::size_t> truth, double weight);
  void add_labels(const OutputHead& head, std::span<const double> probabilities,
                  std::span<const float> labels, double weight);

  Metrics result();
  /// The metrics of one class or label against the rest.
  Metrics of_label(std::size_t label);
  const ConfusionMatrix& confusion() const { return confusion_; }
  /// It covers the positive class of two, every label, or the likeliest class of many.
  const Reliability& reliability() const { return reliability_; }
  /// If there are two classes, only the positive class's curve has points.
  Ranking::Curve curve_of(std::size_t label);

 private:
  bool is_ranked(std::size_t label) const { return !positive_ || label == *positive_; }
  void add_score(std::size_t label, bool is_true, double probability, double weight);

  bool is_multilabel_;
  /// The index of the positive class. It is set only if there are two classes.
  std::optional<std::size_t> positive_;
  std::vector<BinaryAccumulator> labels_;
  ConfusionMatrix confusion_;
  Reliability reliability_;
  double rows_ = 0;
  double unknown_rows_ = 0;
  double missing_labels_ = 0;
  double correct_rows_ = 0;
  double log_loss_ = 0;
  double squared_error_ = 0;
  std::size_t scores_ = 0;
};

/// For one target of a regression.
class ErrorAccumulator {
 public:
  void add(double prediction, double truth, double weight);

  double rmse() const;
  double mae() const { return absolute_error_ / rows_; }
  /// NaN for a constant target.
  double r2() const;
  /// A negative prediction counts as 0. NaN if a target is negative.
  double rmsle() const;
  /// The standard deviation of the true values.
  double deviation() const;

 private:
  double rows_ = 0;
  double squared_error_ = 0;
  double absolute_error_ = 0;
  double squared_log_error_ = 0;
  double mean_ = 0;
  double squared_deviation_ = 0;
};

/// Each metric's mean over the targets.
Metrics regression_metrics(std::span<const ErrorAccumulator> targets);

}  // namespace descent
