#include "descent/model/tallies.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "descent/model/decode.hpp"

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

void BinaryTally::add(bool is_true, bool is_predicted, double weight) {
  trues_ += is_true ? weight : 0;
  predictions_ += is_predicted ? weight : 0;
  hits_ += is_true && is_predicted ? weight : 0;
}

void BinaryTally::add_score(bool is_true, double probability, double weight) {
  (is_true ? true_scores_ : false_scores_).emplace_back(probability, weight);
}

double BinaryTally::roc_auc() {
  std::ranges::sort(true_scores_);
  // The weight of the true rows before each.
  std::vector<double> below{0};
  for (const auto& [score, weight] : true_scores_) {
    below.push_back(below.back() + weight);
  }
  double wins = 0;
  double falses = 0;
  for (const auto& [score, weight] : false_scores_) {
    const auto ties =
        std::ranges::equal_range(true_scores_, score, {}, &std::pair<float, float>::first);
    wins += weight * (below.back() - (below[ties.begin() - true_scores_.begin()] +
                                      below[ties.end() - true_scores_.begin()]) /
                                         2);
    falses += weight;
  }
  return below.back() > 0 && falses > 0 ? wins / below.back() / falses : undefined;
}

ClassTally::ClassTally(std::size_t classes) : labels_(classes) {
  if (classes <= max_confused_classes) {
    confusion_.assign(classes, std::vector<std::int64_t>(classes));
  }
}

void ClassTally::add_score(std::size_t label, bool is_true, double probability, double weight) {
  if (++scores_ <= max_scores) {
    labels_[label].add_score(is_true, probability, weight);
  }
}

void ClassTally::add_class(std::span<const double> probabilities, std::size_t truth,
                           double weight) {
  log_loss_ += weight * surprise(probabilities[truth]);
  add_prediction(probabilities, truth, weight);
}

void ClassTally::add_unknown_class(std::span<const double> probabilities, double weight) {
  unknown_rows_ += weight;
  add_prediction(probabilities, labels_.size(), weight);
}

void ClassTally::add_prediction(std::span<const double> probabilities, std::size_t truth,
                                double weight) {
  const std::size_t predicted = likeliest(probabilities);
  rows_ += weight;
  correct_rows_ += predicted == truth ? weight : 0;
  if (truth < confusion_.size()) {
    ++confusion_[truth][predicted];
  }
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    labels_[label].add(label == truth, label == predicted, weight);
    // Two classes have one curve.
    if (labels_.size() > 2 || label == 1) {
      add_score(label, label == truth, probabilities[label], weight);
    }
  }
}

void ClassTally::add_labels(std::span<const double> probabilities, std::span<const float> truths,
                            double weight) {
  bool all_correct = true;
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    const double probability = probabilities[label];
    const bool is_true = truths[label] != 0;
    all_correct = all_correct && is_true == is_predicted(probability);
    log_loss_ += weight * surprise(is_true ? probability : 1 - probability) /
                 static_cast<double>(labels_.size());
    labels_[label].add(is_true, is_predicted(probability), weight);
    add_score(label, is_true, probability, weight);
  }
  rows_ += weight;
  correct_rows_ += all_correct ? weight : 0;
}

Metrics ClassTally::result(Task task) {
  Mean recall;
  Mean f1;
  Mean auc;
  for (BinaryTally& label : labels_) {
    recall.add(label.occurs() ? label.recall() : undefined);
    f1.add(task == Task::multilabel || label.occurs_or_is_predicted() ? label.f1() : undefined);
    auc.add(scores_ <= max_scores ? label.roc_auc() : undefined);
  }
  if (unknown_rows_ > 0) {
    recall.add(0);
    f1.add(0);
  }
  return {{"accuracy", correct_rows_ / rows_},
          {"balanced_accuracy", recall.value()},
          {"macro_f1", f1.value()},
          {"roc_auc", auc.value()},
          {"log_loss", log_loss_ / (rows_ - unknown_rows_)}};
}

void ErrorTally::add(double prediction, double truth, double weight) {
  if (weight == 0) {
    return;
  }
  squared_error_ += weight * (prediction - truth) * (prediction - truth);
  absolute_error_ += weight * std::abs(prediction - truth);
  // Welford's update, with weights (West, 1979).
  const double deviation = truth - mean_;
  rows_ += weight;
  mean_ += deviation / (rows_ / weight);
  squared_deviation_ += weight * deviation * (truth - mean_);
}

double ErrorTally::rmse() const { return std::sqrt(squared_error_ / rows_); }

double ErrorTally::r2() const {
  return squared_deviation_ > 0 ? 1 - squared_error_ / squared_deviation_ : undefined;
}

Metrics regression_metrics(std::span<const ErrorTally> targets) {
  Mean rmse;
  Mean mae;
  Mean r2;
  for (const ErrorTally& target : targets) {
    rmse.add(target.rmse());
    mae.add(target.mae());
    r2.add(target.r2());
  }
  return {{"rmse", rmse.value()}, {"mae", mae.value()}, {"r2", r2.value()}};
}

}  // namespace descent
