#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "descent/fit/plan.hpp"

namespace descent {

/// A config that has been checked against its table, before any input's encoder is fitted.
struct Outline {
  /// With its preset resolved for the table.
  Config config;
  std::shared_ptr<const Table> table;
  InitialModel initial;
  /// What the preset stands for. Null if there is none.
  Value preset;
  std::vector<Config> members{};
  std::shared_ptr<const Partition> partition{};
};

/// Asked now and then, from any thread, in a phase that has no steps. It may be empty.
using StopCheck = std::function<bool()>;

/// Turns configs into plans: it loads the table, resolves the preset, splits and encodes the rows,
/// and checks the settings against them. Its plans share what they agree on. Safe from several
/// threads.
class Planner {
 public:
  /// `data_log` hears of the first reading of the data. It must outlive this. If
  /// `should_stop` holds before an encoder is fitted, planning throws Error.
  explicit Planner(Log& data_log, StopCheck should_stop = {})
      : data_log_(data_log), should_stop_(std::move(should_stop)) {}

  /// Without a table, both load the config's. They throw InputError for settings that do not fit
  /// it.
  Outline outline(const Config& config, std::shared_ptr<const Table> table = nullptr);
  Plan plan(const Config& config, Log& log, std::shared_ptr<const Table> table = nullptr);
  std::shared_ptr<const Table> table_of(const Config& config);

 private:
  InitialModel initial_for(const Config& config);
  std::shared_ptr<const Partition> partition_of(const Outline& outline);
  Datasets datasets_for(const std::vector<RunConfig>& networks, const Outline& outline);
  void add_member(Plan& plan, Config member, const Outline& outline, Log& log);

  void add_students(Plan& plan, Outline outline);

  Log& data_log_;
  StopCheck should_stop_;
  std::mutex mutex_;
  /// By their settings, as JSON.
  std::map<std::string, InitialModel> initials_;
  std::map<std::string, std::shared_ptr<const Table>> tables_;
  std::map<std::string, std::shared_ptr<const Partition>> partitions_;
  std::map<std::string, Datasets> datasets_;
  bool has_encoded_ = false;
};

/// For a config that is checked and not run.
Outline outline_run(const Config& config, Log& log);

/// For a config that is planned once.
Plan plan_run(const Config& config, Log& log, StopCheck should_stop = {});

}  // namespace descent
