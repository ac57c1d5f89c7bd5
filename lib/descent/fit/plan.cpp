#include "descent/fit/plan.hpp"

#include <algorithm>
#include <cmath>

namespace descent {

Plan Plan::of_job(const NetworkJob& job) {
  return {.config = job.config,
          .members = {{job.config}},
          .networks = {{job}},
          .rows = {job.data, &job.data->split}};
}

Plan Plan::alone(const NetworkJob& job) const {
  Plan own = of_job(job);
  own.initial.fault = initial.fault;
  return own;
}

double Plan::seconds_left() const {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  return std::max(config.train.time_limit.value_or(HUGE_VAL) - spent.count(), 0.0);
}

std::int64_t Plan::total_steps() const {
  std::int64_t steps = 0;
  for (const NetworkJob& network : networks) {
    steps += network.total_steps();
  }
  return steps;
}

void Plan::set_schedule_length(const Epochs& length) {
  for (NetworkJob& network : networks) {
    // A member with a length of its own is not lengthened with the others.
    if (network.config.train.length() == config.train.length()) {
      network.set_schedule_length(length);
    }
  }
  config.train.schedule_epochs = length;
}

std::vector<Split> splits_of(std::span<const PlannedNetwork> networks) {
  std::vector<Split> splits;
  for (const NetworkJob& network : networks) {
    splits.push_back(network.data->split);
  }
  return splits;
}

}  // namespace descent
