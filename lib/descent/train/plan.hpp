#pragma once

#include <memory>

#include "descent/train/dataset.hpp"

namespace descent {

/// A run that has passed every check and has written nothing yet.
struct Plan {
  /// With the task and the loss filled in.
  RunConfig config;
  std::shared_ptr<const Dataset> data;
  /// From `model.init_from`.
  std::vector<NamedTensor> start_values;
  /// Why a run that has begun can no longer have them, and so needs a checkpoint. Mostly empty.
  std::string start_fault{};
  double weight_count = 0;
  /// An estimate, without the table.
  double memory_bytes = 0;
  /// The run's length at its first start.
  std::int64_t schedule_steps = 0;
  /// How many runs share this process's cores.
  std::size_t runs_at_once = 1;
  /// How many folds, of which this is one, share a run's part of the cores.
  std::size_t folds_at_once = 1;
  /// In a cross-validation, the runs that it consists of. The sizes above are then the first's.
  std::vector<Plan> folds{};

  std::size_t rows_per_step() const;
  std::int64_t steps_per_epoch() const;
  std::int64_t total_steps() const { return steps_per_epoch() * config.train.epochs; }
  std::vector<std::filesystem::path> input_files() const;
  /// The metric that picks the best epoch; empty if the last is the best.
  std::string monitored_metric() const;
  /// Makes the schedules that have no length of their own span so many epochs, and says so in the
  /// config.
  void set_schedule_epochs(std::int64_t epochs);
};

/// Throws one InputError with all that does not fit the data or the machine.
Plan make_plan(const Config& config, std::shared_ptr<const Dataset> data, Log& log);

}  // namespace descent
