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

void BinaryTally::add(bool is_true, bool is_predicted) {
  trues_ += is_true ? 1 : 0;
  predictions_ += is_predicted ? 1 : 0;
  hits_ += is_true && is_predicted ? 1 : 0;
}

void BinaryTally::add_score(bool is_true, double probability) {
  (is_true ? true_scores_ : false_scores_).push_back(static_cast<float>(probability));
}

double BinaryTally::roc_auc() {
  if (true_scores_.empty() || false_scores_.empty()) {
    return undefined;
  }
  std::ranges::sort(true_scores_);
  double wins = 0;
  for (const float score : false_scores_) {
    const auto ties = std::ranges::equal_range(true_scores_, score);
    wins +=
        static_cast<double>(true_scores_.end() - ties.end()) + static_cast<double>(ties.size()) / 2;
  }
  return wins / static_cast<double>(true_scores_.size()) /
         static_cast<double>(false_scores_.size());
}

ClassTally::ClassTally(std::size_t classes) : labels_(classes) {
  if (classes <= max_confused_classes) {
    confusion_.assign(classes, std::vector<std::int64_t>(classes));
  }
}

void ClassTally::add_score(std::size_t label, bool is_true, double probability) {
  if (++scores_ <= max_scores) {
    labels_[label].add_score(is_true, probability);
  }
}

void ClassTally::add_class(std::span<const double> probabilities, std::size_t truth) {
  log_loss_ += surprise(probabilities[truth]);
  add_prediction(probabilities, truth);
}

void ClassTally::add_unknown_class(std::span<const double> probabilities) {
  ++unknown_rows_;
  add_prediction(probabilities, labels_.size());
}

void ClassTally::add_prediction(std::span<const double> probabilities, std::size_t truth) {
  const std::size_t predicted = likeliest(probabilities);
  ++rows_;
  correct_rows_ += predicted == truth ? 1 : 0;
  if (truth < confusion_.size()) {
    ++confusion_[truth][predicted];
  }
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    labels_[label].add(label == truth, label == predicted);
    // Two classes have one curve.
    if (labels_.size() > 2 || label == 1) {
      add_score(label, label == truth, probabilities[label]);
    }
  }
}

void ClassTally::add_labels(std::span<const double> probabilities, std::span<const float> truths) {
  bool all_correct = true;
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    const double probability = probabilities[label];
    const bool is_true = truths[label] != 0;
    all_correct = all_correct && is_true == is_predicted(probability);
    log_loss_ +=
        surprise(is_true ? probability : 1 - probability) / static_cast<double>(labels_.size());
    labels_[label].add(is_true, is_predicted(probability));
    add_score(label, is_true, probability);
  }
  ++rows_;
  correct_rows_ += all_correct ? 1 : 0;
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

void ErrorTally::add(double prediction, double truth) {
  squared_error_ += (prediction - truth) * (prediction - truth);
  absolute_error_ += std::abs(prediction - truth);
  // Welford's update.
  const double deviation = truth - mean_;
  mean_ += deviation / ++rows_;
  squared_deviation_ += deviation * (truth - mean_);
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
