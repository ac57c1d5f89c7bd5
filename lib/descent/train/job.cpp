#include "descent/train/job.hpp"

#include <algorithm>

#include "descent/core/machine.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/memory.hpp"
#include "descent/train/validation_check.hpp"
#include "descent/train/warm_start/start_values.hpp"

namespace descent {

std::size_t NetworkJob::rows_per_step() const {
  const std::size_t rows = data->split.train.size();
  return std::min(config.train.batch_rows(rows) * static_cast<std::size_t>(config.train.accumulate),
                  rows);
}

std::int64_t NetworkJob::steps_per_epoch() const {
  return static_cast<std::int64_t>((data->split.train.size() - 1) / rows_per_step() + 1);
}

double NetworkJob::cache_bytes(std::size_t ranks) const {
  // A table that is mapped from disk may have been put there for want of memory.
  if (!device.is_cpu() || epochs() == 1 || config.data.cache.enabled) {
    return 0;
  }
  constexpr double share_of_memory = 0.125;
  return share_of_memory * usable_memory() /
         static_cast<double>(ranks * runs_at_once * networks_at_once * (config.train.workers + 1));
}

std::string NetworkJob::monitored_metric() const {
  if (config.train.early_stopping) {
    return config.train.early_stopping->metric;
  }
  return data->split.validation.empty() ? "" : "validation_loss";
}

std::int64_t NetworkJob::steps_in(const Epochs& length) const {
  const std::int64_t each = steps_per_epoch();
  return length.steps_in({config.train.length().steps_in({0, each}), each});
}

void NetworkJob::set_schedule_length(const Epochs& length) {
  schedule_steps = steps_in(length);
  config.recipe.fix_lengths({schedule_steps, steps_per_epoch()});
  config.train.schedule_epochs.reset();
}

Loss NetworkJob::training_loss() const {
  // The usual loss of a task compares probabilities, or else raw outputs by their squared distance.
  return data->soft_targets.size() == 0 ? config.loss : resolve_loss(Loss(), data->encoder.task());
}

NetworkJob make_job(const Config& config, std::shared_ptr<const Dataset> data,
                    InitialModel& initial, Log& log) {
  const Encoder& encoder = data->encoder;
  const Network network(config.run.model.architecture, encoder.shape());
  NetworkJob job{.config = resolved_for(config.run, encoder.task()), .data = std::move(data)};
  job.config.clear_fit_options();
  job.weight_count = network.parameter_count();
  job.memory_bytes = memory_needed(job.config, network, job.data->split.train.size());
  job.schedule_steps = job.total_steps();
  if (const std::optional<Epochs> length = job.config.train.schedule_epochs) {
    job.set_schedule_length(*length);
  }

  Problems problems;
  job.device = open_device(config, problems);
  check_against_network(config, network, problems);
  check_batch_norm(config, job.config.train.batch_rows(job.data->split.train.size()), problems);
  check_validation_rows(config, *job.data, problems);
  report_misfits(config.run.recipe, network.parameters(), config.tree, problems);
  check_memory(config, network, job, problems);
  initial.try_to_use(config.start, problems, [&](Problems& faults) {
    job.start_values = start_values_of(initial, config, network, encoder, faults, log);
  });
  problems.throw_if_any();
  return job;
}

}  // namespace descent
