#pragma once

#include <functional>
#include <limits>

#include "descent/run/run.hpp"
#include "descent/sweep/sweep_folder.hpp"
#include "descent/sweep/trial_planner.hpp"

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
  /// Told, one call at a time, whenever a trial has ended or reached a rung.
  std::function<void(const Trial&)> on_result = [](const Trial&) {};
};

/// Runs trials in stages whose members depend only on earlier stages' results. So neither the
/// number of jobs or ranks nor a kill changes which trials there are.
class Sweep {
 public:
  /// Reads the table and validates the whole space. Writes nothing.
  Sweep(const Config& config, Log& log);

  /// Returns false if it was stopped.
  bool run(const SweepSettings& settings);

  const SweepOptions& options() const { return space_.options(); }
  const std::vector<Trial>& trials() const { return trials_; }
  const std::filesystem::path& folder() const { return folder_.value().path(); }
  /// A plain config for the trial.
  Value config_of(const Trial& trial) { return to_value(planner_.plan_for(trial.settings).config); }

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
};

}  // namespace descent
