#pragma once

#include <memory>

#include "descent/train/dataset.hpp"

namespace descent {

/// One network of a fit.
struct MemberPlan {
  /// What would train it alone, with the task and the loss filled in.
  RunConfig config;
  std::shared_ptr<const Dataset> data;
  /// From `model.init_from`.
  std::vector<NamedTensor> start_values{};
  double weight_count = 0;
  /// An estimate, without the table.
  double memory_bytes = 0;
  /// Its length at its first start.
  std::int64_t schedule_steps = 0;
  /// How many fits share this process's cores, and how many members share its fit's part of them.
  std::size_t runs_at_once = 1;
  std::size_t members_at_once = 1;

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
  /// One, or one for each fold, or one for each member of the ensemble in `model.init_from`.
  std::vector<MemberPlan> members;
  InitialModel initial{};

  const MemberPlan& first() const { return members.front(); }
  const Table& table() const { return *first().data->table; }
  /// One member as a fit of its own.
  Plan alone(std::size_t member) const;
  /// "folds" or "members"; "fold 2" or "member 2"; "folds/2" or "members/2".
  std::string_view kind_of_members() const { return config.train.folds ? "folds" : "members"; }
  std::string name_of_member(std::size_t member) const;
  std::string folder_of_member(std::size_t member) const;

  /// Of all members together, unless some stop early.
  std::int64_t total_steps() const;
  /// Rows that any member trains on, or is validated or tested on.
  RowCounts row_counts() const;
  /// Makes the schedules that have no length of their own span so many epochs, and says so in the
  /// config.
  void set_schedule_epochs(std::int64_t epochs);
};

/// `data` is what encode_for_members gave. Throws one InputError with all that does not fit the
/// data or the machine.
Plan make_plan(const Config& config, const Datasets& data, InitialModel initial, Log& log);

/// The plan's recipe for so many epochs, on its training and validation rows together.
Plan make_refit_plan(const Plan& plan, std::int64_t epochs);

}  // namespace descent
