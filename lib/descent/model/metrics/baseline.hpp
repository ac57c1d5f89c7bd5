#pragma once

#include "descent/model/metrics/accumulators.hpp"
#include "descent/model/metrics/labels.hpp"

namespace descent {

/// How well the best constant prediction does on some rows: their mean, quantiles or classes'
/// shares.
class Baseline {
 public:
  /// It must outlive this.
  explicit Baseline(const OutputEncoding& encoding);

  void add(const Labels& labels, std::span<const std::uint32_t> rows);

  /// Those metrics for which it has a meaning, each name after `prefix`.
  Metrics result(const std::string& prefix = {}) const;
  /// The metric that says most on such rows. Accuracy says little where a class is rare.
  std::string headline() const;

 private:
  /// Of the classes or labels that occur.
  std::vector<double> shares() const;
  Metrics class_metrics() const;
  double pinball() const;

  const OutputEncoding& encoding_;
  std::vector<ErrorAccumulator> targets_;
  std::vector<double> trues_;
  /// For each class or label, the rows that do not say whether they have it.
  std::vector<double> missing_ = trues_;
  /// Each row's target and weight, if quantiles are predicted.
  std::vector<std::pair<double, double>> values_;
  double rows_ = 0;
};

}  // namespace descent
