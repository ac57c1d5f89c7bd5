#pragma once

#include <map>
#include <mutex>

#include "descent/train/plan.hpp"

namespace descent {

/// The one road from a config to a plan: it loads the table, cuts and encodes it, and checks the
/// settings against it. Its plans share their table, and their encoding too where they agree on
/// it. Safe from several threads.
class Planner {
 public:
  /// `data_log` hears of the first reading of the data. It must outlive this.
  explicit Planner(Log& data_log) : data_log_(data_log) {}

  Plan plan(const Config& config, Log& log);

 private:
  std::shared_ptr<const Table> table_for(const Config& config);
  std::shared_ptr<const Dataset> dataset_for(const Config& config,
                                             const std::shared_ptr<const Table>& table);

  Log& data_log_;
  std::mutex mutex_;
  /// By their settings, as JSON.
  std::map<std::string, std::shared_ptr<const Table>> tables_;
  std::map<std::string, std::shared_ptr<const Dataset>> datasets_;
  bool has_encoded_ = false;
};

/// For a config that is planned once.
Plan plan_run(const Config& config, Log& log);

}  // namespace descent
