#include "descent/train/evaluator.hpp"

#include <limits>

namespace descent {
namespace {

constexpr double infinitely_bad = std::numeric_limits<double>::infinity();

}  // namespace

Evaluator::Evaluator(std::string metric, std::optional<EarlyStopping> stopping)
    : metric_(std::move(metric)),
      stopping_(std::move(stopping)),
      best_(infinitely_bad),
      last_gain_(infinitely_bad) {}

double Evaluator::badness(const EpochRow& row) const {
  const double value = value_of(row.metrics, metric_.empty() ? "train_loss" : metric_);
  return higher_is_better(metric_) ? -value : value;
}

bool Evaluator::add(const EpochRow& row) {
  const double score = badness(row);
  if (stopping_ && row.epoch <= stopping_->start_from_epoch && score < infinitely_bad) {
    best_ = last_gain_ = infinitely_bad;
  }
  ++waited_;
  if (stopping_ && score < last_gain_ - stopping_->min_delta.around(score)) {
    last_gain_ = score;
    waited_ = 0;
  }
  const bool is_best = metric_.empty() || score < best_;
  if (is_best) {
    best_ = score;
    best_epoch_ = row.epoch;
  }
  return is_best;
}

bool Evaluator::is_out_of_patience() const { return stopping_ && waited_ >= stopping_->patience; }

}  // namespace descent
