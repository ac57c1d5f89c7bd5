#include "descent/model/metrics/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "descent/nn/losses.hpp"

namespace descent {

Baseline::Baseline(const OutputEncoding& encoding)
    : encoding_(encoding),
      targets_(encoding.task == Task::regression ? encoding.targets.size() : 0),
      trues_(encoding.task == Task::regression ? 0 : encoding.outputs()) {}

void Baseline::add(const Labels& labels, std::span<const std::uint32_t> rows) {
  for (const std::uint32_t row : rows) {
    const double weight = labels.weight_in_metrics(row);
    rows_ += weight;
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      targets_[target].add(0, labels.value(row, target), weight);
    }
    if (!encoding_.form.quantiles.empty()) {
      values_.emplace_back(labels.value(row, 0), weight);
    }
    for (std::size_t i = 0; encoding_.task == Task::multilabel && i < trues_.size(); ++i) {
      const double label = labels.value(row, i);
      std::isnan(label) ? missing_[i] += weight : trues_[i] += weight * label;
    }
    if (const auto place = encoding_.classes.empty() ? std::nullopt : labels.class_of(row)) {
      trues_[*place] += weight;
    }
  }
}

std::vector<double> Baseline::shares() const {
  std::vector<double> all;
  for (std::size_t i = 0; i < trues_.size(); ++i) {
    all.insert(all.end(), trues_[i] > 0 ? 1 : 0, trues_[i] / (rows_ - missing_[i]));
  }
  return all;
}

Metrics Baseline::class_metrics() const {
  const std::vector<double> all = shares();
  const bool is_multilabel = encoding_.task == Task::multilabel;
  double sum = 0;
  double entropy = 0;
  double variance = 0;
  for (const double share : all) {
    sum += share;
    entropy -= share * std::log(share) + (is_multilabel ? (1 - share) * finite_log(1 - share) : 0);
    variance += share * (1 - share);
  }
  const auto count = static_cast<double>(all.size());
  const auto labels = static_cast<double>(is_multilabel ? trues_.size() : 1);
  const bool has_two = encoding_.classes.size() == 2;
  Metrics metrics{{"roc_auc", 0.5},
                  {"log_loss", entropy / labels},
                  {"average_precision", has_two ? trues_[encoding_.positive] / rows_ : sum / count},
                  {"brier", variance / (has_two ? 2 : labels)}};
  if (!is_multilabel && !all.empty()) {
    metrics.insert(metrics.begin(),
                   {{"accuracy", std::ranges::max(all)}, {"balanced_accuracy", 1 / count}});
  }
  return metrics;
}

double Baseline::pinball() const {
  auto sorted = values_;
  std::ranges::sort(sorted);
  double sum = 0;
  for (const double level : encoding_.form.quantiles) {
    double below = 0;
    const auto quantile = std::find_if(sorted.begin(), sorted.end() - 1, [&](const auto& row) {
      return (below += row.second) >= level * rows_;
    });
    for (const auto& [value, weight] : sorted) {
      sum += weight * loss::pinball(value, quantile->first, level);
    }
  }
  return sum / rows_ / static_cast<double>(encoding_.form.quantiles.size());
}

Metrics Baseline::result(const std::string& prefix) const {
  double deviation = 0;
  for (const ErrorAccumulator& target : targets_) {
    deviation += target.deviation() / static_cast<double>(targets_.size());
  }
  Metrics metrics = targets_.empty() ? class_metrics() : Metrics{{"rmse", deviation}, {"r2", 0}};
  if (!values_.empty()) {
    metrics.push_back({"pinball", pinball()});
  }
  for (Metric& metric : metrics) {
    metric.name.insert(0, prefix);
  }
  return rows_ > 0 ? metrics : Metrics();
}

std::string Baseline::headline() const {
  if (!encoding_.form.quantiles.empty()) {
    return "pinball";
  }
  if (encoding_.task != Task::classification) {
    return encoding_.task == Task::regression ? "rmse" : "average_precision";
  }
  // A class is rare with under a fifth of its even share, which of two classes is 10%.
  const auto is_rare = [&](double weight) {
    return 5 * weight * static_cast<double>(trues_.size()) < rows_;
  };
  if (std::ranges::none_of(trues_, is_rare)) {
    return "accuracy";
  }
  // Average precision says nothing of a rare negative class.
  return trues_.size() == 2 && !is_rare(trues_[encoding_.positive]) ? "roc_auc"
                                                                    : "average_precision";
}

}  // namespace descent
