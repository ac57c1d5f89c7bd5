#pragma once

#include <chrono>

#include "descent/fit/plan.hpp"
#include "descent/run/checkpoint.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/train/trainer.hpp"

namespace descent {

/// Saves a run's checkpoints when they are due, and keeps the newest few.
class Checkpointer {
 public:
  Checkpointer(const Plan& plan, const RunFolder& folder, Sync sync);

  bool is_due(std::int64_t steps_done) const;

  /// Does nothing for a step that is saved. Throws NonFiniteError rather than save bad weights.
  void save(Trainer& trainer);

 private:
  const Plan& plan_;
  const RunFolder& folder_;
  Sync sync_;
  std::string fingerprint_;
  std::int64_t saved_step_ = -1;
  std::chrono::steady_clock::time_point saved_at_ = std::chrono::steady_clock::now();
};

}  // namespace descent
