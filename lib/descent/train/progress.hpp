#pragma once

#include <vector>

#include "descent/model/metrics/metrics.hpp"

namespace descent {

/// What one update did.
struct StepResult {
  /// The step that was taken, from 0.
  std::int64_t step = 0;
  std::size_t rows = 0;
  double mean_loss = 0;
  double learning_rate = 0;
  bool ended_epoch = false;
};

/// A row of metrics.csv.
struct EpochRow {
  /// Epochs count from 1.
  std::int64_t epoch = 0;
  /// Updates so far.
  std::int64_t step = 0;
  double learning_rate = 0;
  /// train_loss, then the validation metrics.
  Metrics metrics;
  double seconds = 0;
};

/// How far a run has come. This and the tensors are the run's whole state.
struct Progress {
  std::int64_t step = 0;
  std::vector<EpochRow> history;

  /// These three describe the epoch that is under way.
  std::size_t rows_done = 0;
  double loss_sum = 0;
  double seconds = 0;

  std::int64_t epochs_done() const { return static_cast<std::int64_t>(history.size()); }

  Value to_value() const;
  static Progress from_value(const Value& value);
};

}  // namespace descent
