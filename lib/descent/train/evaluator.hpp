#pragma once

#include <optional>

#include "descent/settings/config.hpp"
#include "descent/train/progress.hpp"

namespace descent {

/// Picks the best epoch and says when to stop. It has no state of its own to save: adding a
/// run's history brings it back.
class Evaluator {
 public:
  /// With an empty `metric` the last epoch is the best.
  Evaluator(std::string metric, std::optional<EarlyStopping> stopping);

  /// Returns whether this epoch is the best so far. The earliest wins a tie, and NaN never does.
  bool add(const EpochRow& row);

  /// 0 while there is none.
  std::int64_t best_epoch() const { return best_epoch_; }
  bool is_out_of_patience() const;

  /// The monitored metric, or else the training loss, signed so that lower is better.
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
