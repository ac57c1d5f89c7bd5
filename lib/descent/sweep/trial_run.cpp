#include "descent/sweep/trial_run.hpp"

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/fit/observers.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/resume.hpp"

namespace descent {

std::optional<TrialResult> TrialRun::result_of(const Trial& trial) const {
  std::optional<TrialResult> result;
  if (should_stop()) {
    return result;
  }
  try {
    result = train(trial);
  } catch (const InputError& error) {
    result = {.status = TrialStatus::failed, .message = error.what()};
  } catch (const std::bad_alloc&) {
    result = {.status = TrialStatus::failed, .message = "out of memory"};
  }
  if (result) {
    folder.save_result(trial.number, budget, *result);
  }
  return result;
}

Summary TrialRun::train_repeat(const Trial& trial, std::int64_t repeat) const {
  const std::filesystem::path own_folder = folder.run_folder(trial.number, repeat);
  Plan plan = planner.plan_for(trial.settings, repeat, members_in(stored_settings(own_folder)));
  for (NetworkJob& network : plan.networks) {
    network.runs_at_once = runs_at_once;
  }
  // Files are checksummed, and a trial that a power cut damages is cheap to run again.
  const RunOptions run_options{.folder = own_folder,
                               .existing = Existing::resume,
                               .make_reporter = make_reporter,
                               .sync = Sync::no};
  StopWhen stop([this](const Progress& progress) {
    return (budget && progress.epochs_done() >= *budget) || should_stop();
  });
  Observers observers;
  observers.add(stop);
  observers.add(observe(trial.number, repeat + 1));
  return run(std::move(plan), run_options, observers);
}

std::optional<TrialResult> TrialRun::train(const Trial& trial) const {
  TrialResult result{.status = TrialStatus::completed};
  std::vector<Metrics> repeats;
  for (std::int64_t repeat = 0; repeat < options.repeats; ++repeat) {
    const Summary summary = train_repeat(trial, repeat);
    result.epochs = std::max(result.epochs, summary.epochs);
    if (summary.status == Status::diverged) {
      return TrialResult{
          .status = TrialStatus::diverged, .epochs = summary.epochs, .message = summary.message};
    }
    // Its `decision` is out of reach, so its scores are not those that were asked for.
    if (summary.status == Status::completed && !summary.message.empty()) {
      return TrialResult{
          .status = TrialStatus::failed, .epochs = summary.epochs, .message = summary.message};
    }
    if (summary.status == Status::interrupted) {
      if (should_stop()) {
        return std::nullopt;
      }
      result.status = TrialStatus::paused;
    }
    repeats.push_back(summary.metrics);
  }
  result.metrics = mean_of(repeats);
  result.spread = value_of(spread_of(repeats), options.metric);
  if (!std::isfinite(value_of(result.metrics, options.metric))) {
    result.status = TrialStatus::failed;
    result.message = options.metric + " is not defined for this trial";
  }
  return result;
}

}  // namespace descent
