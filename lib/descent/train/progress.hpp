#pragma once

#include <optional>
#include <vector>

#include "descent/model/metrics.hpp"
#include "descent/train/config.hpp"

namespace descent {

/// A row of metrics.csv.
struct EpochRow {
  /// From 1.
  std::int64_t epoch = 0;
  /// Updates so far.
  std::int64_t step = 0;
  double learning_rate = 0;
  /// train_loss, then the validation metrics.
  Metrics metrics;
  double seconds = 0;
};

/// How far a run has come: with the tensors, all the state that it has.
struct Progress {
  std::int64_t step = 0;
  std::vector<EpochRow> history;

  /// Of the epoch under way.
  std::size_t rows_done = 0;
  double loss_sum = 0;
  double seconds = 0;

  std::int64_t epochs_done() const { return static_cast<std::int64_t>(history.size()); }

  Value to_value() const;
  static Progress from_value(const Value& value);
};

/// Picks the best epoch and says when to stop. It has no state of its own to save: showing it a
/// run's history brings it back.
class Judge {
 public:
  /// With an empty `metric` the last epoch is the best.
  Judge(std::string metric, std::optional<EarlyStopping> stopping);

  /// Returns whether this epoch is the best so far. The earliest wins a tie, and NaN never does.
  bool show(const EpochRow& row);

  /// 0 while there is none.
  std::int64_t best_epoch() const { return best_epoch_; }
  bool is_out_of_patience() const;

  /// The judged metric, or else the training loss, signed so that lower is better.
  double badness(const EpochRow& row) const;

 private:
  std::string metric_;
  std::optional<EarlyStopping> stopping_;
  std::int64_t best_epoch_ = 0;
  double best_;
  /// The last gain of more than min_delta, and the epochs since.
  double last_gain_;
  std::int64_t waited_ = 0;
};

}  // namespace descent
