#include "descent/train/progress.hpp"

namespace descent {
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

}  // namespace descent
