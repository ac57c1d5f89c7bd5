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
  /// 0 where there is nothing to divide by.
  double precision() const { return predictions > 0 ? hits / predictions : 0; }
  double recall() const { return trues > 0 ? hits / trues : 0; }
  double f1() const { return hits > 0 ? 2 * hits / (trues + predictions) : 0; }
};

/// Probabilities in ten bins of one width, beside how often they came true.
struct Reliability {
  struct Bin {
    std::int64_t rows = 0;
    double weight = 0;
    double predicted = 0;
    double observed = 0;
  };

  std::array<Bin, 10> bins{};

  void add(bool is_true, double probability, double weight);
  /// The mean distance between the two, with each bin weighted by its rows.
  double calibration_error() const;
};

/// For classification and for multi-label targets.
class ClassAccumulator {
 public:
  /// Past these the confusion matrix is left out and the areas under curves are NaN, to bound the
  /// memory.
  static constexpr std::size_t max_confused_classes = 256;
  static constexpr std::size_t max_scores = std::size_t{1} << 26U;

  explicit ClassAccumulator(const OutputEncoding& encoding);

  /// A row of an unknown class is a miss, with no log loss. All such count as one further class.
  void add_class(const OutputHead& head, std::span<const double> probabilities,
                 std::optional<std::size_t> truth, double weight);
  void add_labels(const OutputHead& head, std::span<const double> probabilities,
                  std::span<const float> labels, double weight);

  Metrics result();
  /// Of one class or label against the rest.
  Metrics of_label(std::size_t label);
  const ConfusionMatrix& confusion() const { return confusion_; }
  /// Of the positive class, of each label, or of the likeliest of many classes.
  const Reliability& reliability() const { return reliability_; }
  /// Of two classes, only the positive one has points.
  Ranking::Curve curve_of(std::size_t label);

 private:
  bool is_ranked(std::size_t label) const { return !positive_ || label == *positive_; }
  void add_score(std::size_t label, bool is_true, double probability, double weight);

  bool is_multilabel_;
  /// Set if there are two classes.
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
  /// Of the targets.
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
