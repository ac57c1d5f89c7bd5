#include "descent/train/progress.hpp"

#include <algorithm>
#include <limits>

namespace descent {
namespace {

constexpr double infinitely_bad = std::numeric_limits<double>::infinity();

}  // namespace

Value Progress::to_value() const {
  Value rows = Value::list();
  for (const EpochRow& row : history) {
    rows.push_back(Value::map({{"step", row.step},
                               {"learning_rate", row.learning_rate},
                               {"metrics", metrics_to_value(row.metrics)},
                               {"seconds", row.seconds}}));
  }
  return Value::map({{"step", step},
                     {"rows_done", rows_done},
                     {"loss_sum", loss_sum},
                     {"seconds", seconds},
                     {"history", rows}});
}

Progress Progress::from_value(const Value& value) {
  Progress progress{.step = value.at("step").integer(),
                    .history = {},
                    .rows_done = static_cast<std::size_t>(value.at("rows_done").integer()),
                    .loss_sum = value.at("loss_sum").number(),
                    .seconds = value.at("seconds").number()};
  for (const Value& row : value.at("history").items()) {
    progress.history.push_back({.epoch = progress.epochs_done() + 1,
                                .step = row.at("step").integer(),
                                .learning_rate = row.at("learning_rate").number(),
                                .metrics = metrics_from_value(row.at("metrics")),
                                .seconds = row.at("seconds").number()});
  }
  return progress;
}

Judge::Judge(std::string metric, std::optional<EarlyStopping> stopping)
    : metric_(std::move(metric)),
      stopping_(std::move(stopping)),
      best_(infinitely_bad),
      last_gain_(infinitely_bad) {}

double Judge::badness(const EpochRow& row) const {
  const double value = value_of(row.metrics, metric_.empty() ? "train_loss" : metric_);
  return higher_is_better(metric_) ? -value : value;
}

bool Judge::show(const EpochRow& row) {
  const double score = badness(row);
  ++waited_;
  if (stopping_ && score < last_gain_ - stopping_->min_delta) {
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

bool Judge::is_out_of_patience() const { return stopping_ && waited_ >= stopping_->patience; }

}  // namespace descent
