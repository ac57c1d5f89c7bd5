#include "descent/model/metrics/accumulators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace descent {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Of the numbers that are defined.
class Mean {
 public:
  void add(double number) {
    if (!std::isnan(number)) {
      sum_ += number;
      ++count_;
    }
  }
  double value() const { return count_ > 0 ? sum_ / count_ : undefined; }

 private:
  double sum_ = 0;
  double count_ = 0;
};

double surprise(double probability) {
  return -std::log(std::max(probability, std::numeric_limits<double>::epsilon()));
}

}  // namespace

void BinaryAccumulator::add(bool is_true, bool is_predicted, double weight) {
  trues += is_true ? weight : 0;
  predictions += is_predicted ? weight : 0;
  hits += is_true && is_predicted ? weight : 0;
}

void Reliability::add(bool is_true, double probability, double weight) {
  Bin& bin = bins.at(std::min(static_cast<std::size_t>(probability * 10), bins.size() - 1));
  ++bin.rows;
  bin.weight += weight;
  bin.predicted += weight * probability;
  bin.observed += is_true ? weight : 0;
}

double Reliability::calibration_error() const {
  double gaps = 0;
  double weight = 0;
  for (const Bin& bin : bins) {
    gaps += std::abs(bin.predicted - bin.observed);
    weight += bin.weight;
  }
  return gaps / weight;
}

ClassAccumulator::ClassAccumulator(const OutputEncoding& encoding)
    : is_multilabel_(encoding.task == Task::multilabel),
      positive_(encoding.classes.size() == 2 ? std::optional(encoding.positive) : std::nullopt),
      labels_(encoding.task == Task::regression ? 0 : encoding.outputs()) {
  if (const std::size_t classes = encoding.classes.size(); classes <= max_confused_classes) {
    confusion_.assign(classes, std::vector<std::int64_t>(classes));
  }
}

void ClassAccumulator::add_score(std::size_t label, bool is_true, double probability,
                                 double weight) {
  const double error = probability - (is_true ? 1 : 0);
  squared_error_ += weight * error * error;
  if (positive_ || is_multilabel_) {
    reliability_.add(is_true, probability, weight);
  }
  if (++scores_ <= max_scores) {
    labels_[label].ranking.add(is_true, probability, weight);
  }
}

void ClassAccumulator::add_class(const OutputHead& head, std::span<const double> probabilities,
                                 std::optional<std::size_t> truth, double weight) {
  const std::size_t predicted = head.predicted_class(probabilities);
  rows_ += weight;
  correct_rows_ += predicted == truth ? weight : 0;
  unknown_rows_ += truth ? 0 : weight;
  log_loss_ += truth ? weight * surprise(probabilities[*truth]) : 0;
  if (truth && !confusion_.empty()) {
    ++confusion_[*truth][predicted];
  }
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    labels_[label].add(label == truth, label == predicted, weight);
    if (is_ranked(label)) {
      add_score(label, label == truth, probabilities[label], weight);
    }
  }
  if (!positive_) {
    const auto likeliest = std::ranges::max_element(probabilities);
    reliability_.add(truth == static_cast<std::size_t>(likeliest - probabilities.begin()),
                     *likeliest, weight);
  }
}

void ClassAccumulator::add_labels(const OutputHead& head, std::span<const double> probabilities,
                                  std::span<const float> labels, double weight) {
  bool all_correct = true;
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    if (std::isnan(labels[label])) {
      missing_labels_ += weight;
      continue;
    }
    const double probability = probabilities[label];
    const bool is_true = labels[label] != 0;
    const bool is_predicted = probability > head.threshold_of(label);
    all_correct = all_correct && is_true == is_predicted;
    log_loss_ += weight * surprise(is_true ? probability : 1 - probability);
    labels_[label].add(is_true, is_predicted, weight);
    add_score(label, is_true, probability, weight);
  }
  rows_ += weight;
  correct_rows_ += all_correct ? weight : 0;
}

Ranking::Curve ClassAccumulator::curve_of(std::size_t label) {
  return scores_ <= max_scores ? labels_[label].ranking.curve() : Ranking::Curve();
}

Metrics ClassAccumulator::of_label(std::size_t label) {
  const Ranking::Curve curve = curve_of(label);
  return {{"roc_auc", curve.roc_auc()},
          {"average_precision", curve.average_precision()},
          {"precision", labels_[label].precision()},
          {"recall", labels_[label].recall()},
          {"f1", labels_[label].f1()}};
}

Metrics ClassAccumulator::result() {
  std::map<std::string, Mean> means;
  const auto add_decisions = [&](const BinaryAccumulator& label, bool is_reported) {
    means["macro_f1"].add(label.f1());
    means["precision"].add(is_reported ? label.precision() : undefined);
    means["recall"].add(is_reported ? label.recall() : undefined);
    means["f1"].add(is_reported ? label.f1() : undefined);
  };
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    const BinaryAccumulator& label = labels_[i];
    const Ranking::Curve curve = curve_of(i);
    means["roc_auc"].add(curve.roc_auc());
    means["average_precision"].add(curve.average_precision());
    means["balanced_accuracy"].add(label.trues > 0 ? label.recall() : undefined);
    if (is_multilabel_ || label.trues + label.predictions > 0) {
      add_decisions(label, is_ranked(i));
    }
  }
  if (unknown_rows_ > 0) {
    means["balanced_accuracy"].add(0);
    add_decisions({}, !positive_);
  }
  const auto labels =
      is_multilabel_ ? static_cast<double>(labels_.size()) - missing_labels_ / rows_ : 1;
  Metrics metrics{{"accuracy", correct_rows_ / rows_},
                  {"log_loss", log_loss_ / labels / (rows_ - unknown_rows_)},
                  {"brier", squared_error_ / labels / rows_},
                  {"calibration_error", reliability_.calibration_error()}};
  for (const auto& [name, mean] : means) {
    metrics.push_back({name, mean.value()});
  }
  return metrics;
}

void ErrorAccumulator::add(double prediction, double truth, double weight) {
  if (weight == 0 || std::isnan(truth)) {
    return;
  }
  squared_error_ += weight * (prediction - truth) * (prediction - truth);
  absolute_error_ += weight * std::abs(prediction - truth);
  const double log_error =
      truth < 0 ? undefined : std::log((1 + std::max(prediction, 0.0)) / (1 + truth));
  squared_log_error_ += weight * log_error * log_error;
  // Welford's update, with weights (West, 1979).
  const double deviation = truth - mean_;
  rows_ += weight;
  mean_ += deviation / (rows_ / weight);
  squared_deviation_ += weight * deviation * (truth - mean_);
}

double ErrorAccumulator::rmse() const { return std::sqrt(squared_error_ / rows_); }

double ErrorAccumulator::rmsle() const { return std::sqrt(squared_log_error_ / rows_); }

double ErrorAccumulator::deviation() const { return std::sqrt(squared_deviation_ / rows_); }

double ErrorAccumulator::r2() const {
  return squared_deviation_ > 0 ? 1 - squared_error_ / squared_deviation_ : undefined;
}

Metrics regression_metrics(std::span<const ErrorAccumulator> targets) {
  Mean rmse;
  Mean mae;
  Mean r2;
  Mean rmsle;
  for (const ErrorAccumulator& target : targets) {
    rmse.add(target.rmse());
    mae.add(target.mae());
    r2.add(target.r2());
    rmsle.add(target.rmsle());
  }
  return {
      {"rmse", rmse.value()}, {"mae", mae.value()}, {"r2", r2.value()}, {"rmsle", rmsle.value()}};
}

}  // namespace descent
