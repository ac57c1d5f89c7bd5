#pragma once

#include "descent/run/run.hpp"
#include "descent/sweep/sweep_folder.hpp"
#include "descent/sweep/trial_planner.hpp"

namespace descent {

/// Takes trials up to a number of epochs, or to their end.
struct TrialRun {
  TrialPlanner& planner;
  const SweepFolder& folder;
  const SweepOptions& options;
  std::optional<std::int64_t> budget;
  std::size_t runs_at_once = 1;
  ReporterFactory make_reporter;
  std::function<bool()> should_stop;

  /// The saved result if there is one; else it trains, continuing from any checkpoints. Empty if it
  /// was stopped. A trial's own faults become its status, and the machine's are thrown.
  std::optional<TrialResult> result_of(const Trial& trial) const;

 private:
  std::optional<TrialResult> train(const Trial& trial) const;
  Summary train_repeat(const Trial& trial, std::int64_t repeat) const;
};

}  // namespace descent
