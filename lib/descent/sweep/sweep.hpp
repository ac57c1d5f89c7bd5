#pragma once

#include <functional>
#include <limits>

#include "descent/run/run.hpp"
#include "descent/sweep/sweep_folder.hpp"
#include "descent/sweep/time_left.hpp"
#include "descent/sweep/trial_planner.hpp"
#include "descent/sweep/trial_run.hpp"

namespace descent {

struct SweepSettings {
  /// Asked once the sweep has passed every check, on the lead alone.
  std::function<std::filesystem::path()> make_folder;
  Existing existing = Existing::refuse;
  /// Trials side by side in this process.
  std::size_t jobs = 1;
  /// The bytes that they may take together. Fewer run at once if the largest would not fit.
  double memory = std::numeric_limits<double>::infinity();
  Shard shard{};
  Cluster* cluster = &Cluster::alone();
  /// Asked from any thread. Trials under way then save and stop.
  std::function<bool()> should_stop = [] { return false; };
  ReporterFactory make_reporter{};
  /// Gives an observer for a repeat of a trial, both counted from 1, or else null.
  TrialObserverFactory observe = [](std::size_t, std::int64_t) { return nullptr; };
  /// Told once the folder is open, before any trial.
  std::function<void()> on_start = [] {};
  /// Told, one call at a time, whenever a trial has ended or reached a rung. The seconds that are
  /// left are NaN until a trial has been trained.
  std::function<void(const Trial&, double seconds_left)> on_result = [](const Trial&, double) {};
};

/// Runs trials in stages whose members depend only on earlier stages' results. So neither the
/// number of jobs or ranks nor a kill changes which trials there are.
class Sweep {
 public:
  /// Reads the table and validates the whole space. Writes nothing.
  Sweep(const Config& config, Log& log);

  /// Returns false if it was stopped.
  bool run(const SweepSettings& settings);

  /// The settings of the trials that are known before any result. With a folder, they are those of
  /// the sweep that would go on there.
  std::vector<Value> preview(const std::filesystem::path& resumed);

  const SweepOptions& options() const { return space_.options(); }
  const std::vector<Trial>& trials() const { return trials_; }
  const std::filesystem::path& folder() const { return folder_.value().path(); }
  /// A plain config for the trial.
  Value config_of(const Trial& trial) { return to_value(planner_.plan_for(trial.settings).config); }
  /// All trials are judged on this one's rows.
  Plan first_plan() { return planner_.plan_for(space_.settings_at(space_.point_of(0))); }

  /// Takes in what other shards have finished by now.
  void gather_other_shards();

 private:
  using Budget = std::optional<std::int64_t>;
  using Stage = std::vector<std::size_t>;

  void open_folder(const SweepSettings& settings);
  Stage propose(const Shard& shard);
  Stage survivors_of(const Stage& rung);
  std::size_t count_runs_at_once(std::size_t trials, const SweepSettings& settings) const;
  bool run_stage(const Stage& stage, Budget budget, const SweepSettings& settings);
  bool share_results(const Stage& stage, bool stopped, const SweepSettings& settings);

  Value settings_;
  std::string fingerprint_;
  std::int64_t seed_;
  int format_;
  Space space_;
  TrialPlanner planner_;
  std::optional<SweepFolder> folder_;
  std::vector<Trial> trials_;
  TimeLeft time_left_;
};

}  // namespace descent
