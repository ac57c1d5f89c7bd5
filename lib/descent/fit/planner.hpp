#pragma once

#include <map>
#include <mutex>

#include "descent/fit/plan.hpp"

namespace descent {

/// Turns configs into plans: it loads the table, fits the preset, splits and encodes the rows, and
/// checks the settings against them. Its plans share what they agree on. Safe from several threads.
class Planner {
 public:
  /// `data_log` hears of the first reading of the data. It must outlive this.
  explicit Planner(Log& data_log) : data_log_(data_log) {}

  /// Without a table, it loads the config's.
  Plan plan(const Config& config, Log& log, std::shared_ptr<const Table> table = nullptr);

 private:
  Plan plan_ensemble(Config config, const std::shared_ptr<const Table>& table,
                     const InitialModel& initial, Log& log);
  InitialModel initial_for(const Config& config);
  std::shared_ptr<const Table> table_for(const Config& config, const Model* kept);
  Datasets datasets_for(const Config& config, const std::shared_ptr<const Table>& table,
                        const InitialModel& initial);

  Log& data_log_;
  std::mutex mutex_;
  /// By their settings, as JSON.
  std::map<std::string, InitialModel> initials_;
  std::map<std::string, std::shared_ptr<const Table>> tables_;
  std::map<std::string, Datasets> datasets_;
  bool has_encoded_ = false;
};

/// For a config that is planned once.
Plan plan_run(const Config& config, Log& log);

}  // namespace descent
