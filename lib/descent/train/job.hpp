#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "descent/train/dataset.hpp"

namespace descent {

/// All that it takes to train one network.
struct NetworkJob {
  /// What would train it alone, with the task and the loss filled in. It has none of the options of
  /// a whole fit, such as `calibration`.
  RunConfig config;
  std::shared_ptr<const Dataset> data;
  Device device{};
  /// From `model.init_from`.
  std::vector<NamedTensor> start_values{};
  double weight_count = 0;
  /// An estimate, without the table.
  double memory_bytes = 0;
  /// How many steps its schedules span.
  std::int64_t schedule_steps = 0;
  /// How many fits share this process's cores, and how many networks share its fit's part of them.
  std::size_t runs_at_once = 1;
  std::size_t networks_at_once = 1;

  std::size_t rows_per_step() const;
  std::int64_t steps_per_epoch() const;
  /// The config's loss, except for a student, which has its teacher's outputs as targets.
  Loss training_loss() const;
  std::int64_t total_steps() const { return steps_in(config.train.length()); }
  /// The last may be a part of one.
  std::int64_t epochs() const { return (total_steps() - 1) / steps_per_epoch() + 1; }
  std::int64_t steps_in(const Epochs& length) const;
  /// The memory that each worker, and validation, may spend on keeping encoded rows.
  double cache_bytes(std::size_t ranks) const;
  /// The metric that picks the best epoch; empty if the last is the best.
  std::string monitored_metric() const;
  bool calibrates() const {
    return config.train.early_stopping && config.train.early_stopping->calibrates();
  }
  /// Has the schedules take this for the run's length.
  void set_schedule_length(const Epochs& length);
};

/// Throws one InputError with all that does not fit the data or the machine.
NetworkJob make_job(const Config& config, std::shared_ptr<const Dataset> data,
                    InitialModel& initial, Log& log);

}  // namespace descent
