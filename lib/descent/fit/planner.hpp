#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "descent/fit/plan.hpp"

namespace descent {

/// A config and its table, before any encoder is fitted.
struct Outline {
  /// With its preset resolved for the table.
  Config config;
  std::shared_ptr<const Table> table;
  InitialModel initial;
  /// What the preset stands for. Null if there is none.
  Value preset;
  std::shared_ptr<const std::vector<Split>> splits;
};

/// Turns configs into plans: it loads the table, resolves the preset, splits and encodes the rows,
/// and checks the settings against them. Its plans share what they agree on. Safe from several
/// threads.
class Planner {
 public:
  /// `data_log` hears of the first reading of the data. It must outlive this.
  explicit Planner(Log& data_log) : data_log_(data_log) {}

  /// Without a table, both load the config's. They throw InputError for settings that do not fit
  /// it.
  Outline outline(const Config& config, std::shared_ptr<const Table> table = nullptr);
  Plan plan(const Config& config, Log& log, std::shared_ptr<const Table> table = nullptr);

 private:
  InitialModel initial_for(const Config& config);
  std::shared_ptr<const Table> table_for(const Config& config, const Model* kept);
  std::shared_ptr<const std::vector<Split>> splits_for(const Outline& outline);
  Datasets datasets_for(const std::vector<RunConfig>& networks, const Outline& outline);
  void add_member(Plan& plan, Config member, const Outline& outline, Log& log);

  Log& data_log_;
  std::mutex mutex_;
  /// By their settings, as JSON.
  std::map<std::string, InitialModel> initials_;
  std::map<std::string, std::shared_ptr<const Table>> tables_;
  std::map<std::string, std::shared_ptr<const std::vector<Split>>> splits_;
  std::map<std::string, Datasets> datasets_;
  bool has_encoded_ = false;
};

/// For a config that is planned once.
Plan plan_run(const Config& config, Log& log);

}  // namespace descent
