#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "descent/train/job.hpp"

namespace descent {

/// A job, and its place in a fit.
struct PlannedNetwork : NetworkJob {
  std::size_t member = 0;
  std::size_t split = 0;
  /// Its share of its member's prediction.
  double weight = 1;
  /// Such as "fold 2" or "member 3, fold 2". The only network of a plain run has none.
  std::string name{};
  /// Within the run's folder, such as `folds/2`. Empty if it is the run's folder itself.
  std::string folder{};

  /// What stands before a message about it.
  std::string label() const { return name.empty() ? "" : name + ": "; }
};

/// A member's network that is trained again, on the training and validation rows together. Its
/// weight is its share of the whole model.
struct Refit : PlannedNetwork {
  /// As many as take it through the epochs that validation chose.
  std::int64_t steps = 0;
  /// More than that, if time ran out while the member was still improving.
  std::int64_t max_steps = 0;
  /// That of the member's networks, since no rows are left to find its own.
  double temperature = 1;
};

/// One set of settings, which is trained on every split.
struct Member {
  /// What would train it alone.
  RunConfig config;
  /// Relative to the other members', unless the held-out rows choose the weights.
  double weight = 1;
  /// For messages: "member 2", or "the model" if it is the only one.
  std::string name = "the model";
  /// That of its network, if it has just one.
  std::string folder{};
};

/// A fit that has passed every check: a network for each member and split. A plain run has one
/// member and one split.
struct Plan {
  /// With the task and the loss filled in.
  RunConfig config;
  std::vector<Member> members;
  /// Those of each member in turn.
  std::vector<PlannedNetwork> networks;
  /// Each part has the rows that are in that part of any split.
  std::shared_ptr<const Split> rows;
  /// With `distill`, a job for each split. It has the split's real rows, which `distill` extends.
  std::vector<NetworkJob> students{};
  Selection selection = Selection::mean;
  InitialModel initial{};
  Start start = Start::fresh;
  /// Whether a time limit must leave time for the refit. Else that gets only what training leaves.
  bool needs_refit = false;
  /// "5 folds", "3 members" or "3 members of 4 folds". Empty for a plain run.
  std::string description{};
  /// What `train.time_limit` counts from.
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

  /// The plain run of one job.
  static Plan of_job(const NetworkJob& job);

  const PlannedNetwork& first() const { return networks.front(); }
  const Table& table() const { return *first().data->table; }
  std::size_t splits() const { return networks.size() / members.size(); }
  const Split& split(std::size_t index) const { return networks[index].data->split; }
  bool has_folds() const { return splits() > 1; }
  std::span<const PlannedNetwork> networks_of(std::size_t member) const {
    return std::span(networks).subspan(member * splits(), splits());
  }
  /// One network as a plain run, which is how its own folder shows it.
  Plan alone(const NetworkJob& job) const;

  /// Until `train.time_limit`; infinite without one.
  double seconds_left() const;
  /// Of all networks together, unless some stop early.
  std::int64_t total_steps() const;
  RowCounts row_counts() const {
    return {rows->train.size(), rows->validation.size(), rows->test.size()};
  }
  /// Has the schedules take this for the run's length, and says so in the config.
  void set_schedule_length(const Epochs& length);
};

/// A copy of each network's split.
std::vector<Split> splits_of(std::span<const PlannedNetwork> networks);

}  // namespace descent
