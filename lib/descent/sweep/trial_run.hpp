#pragma once

#include "descent/run/run.hpp"
#include "descent/sweep/sweep_folder.hpp"
#include "descent/sweep/trial_planner.hpp"

namespace descent {

using TrialObserverFactory =
    std::function<std::unique_ptr<Observer>(std::size_t trial, std::int64_t repeat)>;

/// Takes trials up to a number of epochs, or to their end.
struct TrialRun {
  TrialPlanner& planner;
  const SweepFolder& folder;
  const SweepOptions& options;
  std::optional<std::int64_t> budget;
  std::size_t runs_at_once = 1;
  ReporterFactory make_reporter;
  TrialObserverFactory observe;
  std::function<bool()> should_stop;

  /// Trains, continuing from any checkpoints, and saves the result. Empty if it
  /// was stopped. A trial's own faults become its status, and the machine's are thrown.
  std::optional<TrialResult> result_of(const Trial& trial) const;

 private:
  std::optional<TrialResult> train(const Trial& trial) const;
  Summary train_repeat(const Trial& trial, std::int64_t repeat) const;
};

}  // namespace descent
