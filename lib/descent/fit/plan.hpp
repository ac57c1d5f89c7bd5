#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "descent/train/dataset.hpp"

namespace descent {

/// Asked before each step, with the steps so far: whether training is to end there.
using StepLimit = std::function<bool(std::int64_t)>;

/// One network of a fit.
struct NetworkPlan {
  /// What would train it alone, with the task and the loss filled in.
  RunConfig config;
  std::shared_ptr<const Dataset> data;
  Device device{};
  /// From `model.init_from`.
  std::vector<NamedTensor> start_values{};
  double weight_count = 0;
  /// An estimate, without the table.
  double memory_bytes = 0;
  /// Its length at its first start.
  std::int64_t schedule_steps = 0;
  /// How many fits share this process's cores, and how many networks share its fit's part of them.
  std::size_t runs_at_once = 1;
  std::size_t networks_at_once = 1;
  /// Among its member's networks.
  double weight = 1;
  /// Set by the fit that it is a part of.
  StepLimit limit{};

  std::size_t rows_per_step() const;
  std::int64_t steps_per_epoch() const;
  std::int64_t total_steps() const { return steps_per_epoch() * config.train.epochs; }
  /// The metric that picks the best epoch; empty if the last is the best.
  std::string monitored_metric() const;
};

/// A fit that has passed every check.
struct Plan {
  /// With the task and the loss filled in.
  RunConfig config;
  /// Those of each member in turn: one, or one for each fold or each network of `model.init_from`.
  std::vector<NetworkPlan> networks;
  InitialModel initial{};
  /// For each of `ensemble.members`, what would train it alone; else just the config.
  std::vector<RunConfig> members{config};
  /// What `train.time_limit` counts from.
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

  const NetworkPlan& first() const { return networks.front(); }
  const Table& table() const { return *first().data->table; }
  /// Whether its networks have folders of their own.
  bool has_parts() const { return networks.size() > 1 || config.ensemble; }
  std::size_t networks_per_member() const { return networks.size() / members.size(); }
  std::size_t member_of(std::size_t network) const { return network / networks_per_member(); }
  /// One network as a fit of its own.
  Plan alone(std::size_t network) const;
  /// "5 folds", "3 members" or "3 members of 4 folds".
  std::string describe_networks() const;
  /// "fold 2", "member 3" or "member 3, fold 2".
  std::string name_of_network(std::size_t network) const;
  /// "folds/2" or "members/3"; from the second member on, "members/3/folds/2".
  std::string folder_of_network(std::size_t network) const;

  /// Until `train.time_limit`; infinite without one.
  double seconds_left() const;
  /// Of all networks together, unless some stop early.
  std::int64_t total_steps() const;
  /// Rows that any network trains on, or is validated or tested on.
  RowCounts row_counts() const;
  /// Makes the schedules that have no length of their own span so many epochs, and says so in the
  /// config.
  void set_schedule_epochs(std::int64_t epochs);
};

/// With the task and the loss filled in, and no sweep.
RunConfig resolved_for(RunConfig config, Task task);

/// `data` is what encode_for_networks gave. Throws one InputError with all that does not fit the
/// data or the machine.
Plan make_plan(const Config& config, const Datasets& data, InitialModel initial, Log& log);

/// One plan of those of an ensemble's members.
Plan join_plans(const RunConfig& config, std::vector<Plan> members);

/// One member's recipe for so many epochs, on the training and validation rows together.
Plan make_refit_plan(const Plan& plan, std::size_t member, std::int64_t epochs);

}  // namespace descent
