#include "descent/fit/parallelism.hpp"

#include <algorithm>

#include "descent/core/machine.hpp"
#include "descent/train/memory.hpp"

namespace descent {
namespace {

/// One small network leaves most of a GPU idle, so many run at once. Each has a thread, which
/// mostly waits and so needs no core to itself.
std::size_t count_networks_on_gpu(const Plan& plan) {
  constexpr double max_networks = 16;
  const double most = std::min(1 / gpu_share_of(plan), max_networks) /
                      static_cast<double>(plan.first().runs_at_once);
  return std::clamp<std::size_t>(static_cast<std::size_t>(most), 1, plan.networks.size());
}

}  // namespace

double gpu_share_of(const Plan& plan) {
  if (plan.first().device.is_cpu()) {
    return 0;
  }
  double bytes = 0;
  for (const NetworkJob& network : plan.networks) {
    bytes = std::max(bytes, device_memory_needed(network));
  }
  // As much again is left for validation, and for what the estimate misses.
  return 2 * bytes / std::min(plan.first().device.free_memory(), usable_memory());
}

std::size_t threads_for_networks(const Plan& plan, const Cluster& cluster) {
  const auto workers = static_cast<std::size_t>(plan.config.train.workers);
  if (const auto count = plan.config.train.threads.count) {
    return *count * workers;
  }
  return std::max<std::size_t>(1, cluster.cores() / plan.first().runs_at_once);
}

std::size_t count_networks_at_once(const Plan& plan, const Cluster& cluster) {
  if (!plan.first().device.is_cpu()) {
    return count_networks_on_gpu(plan);
  }
  const auto workers = static_cast<std::size_t>(plan.config.train.workers);
  const std::size_t threads = threads_for_networks(plan, cluster);
  if (cluster.size() > 1 || threads < 2 * workers) {
    return 1;
  }
  // In turns of two, five folds would leave one of two cores idle for the last third. So a run that
  // has the machine to itself starts more folds than there are cores, and the system shares them
  // out. Workers wait for each other at each step, and need their cores.
  constexpr std::size_t max_for_each_core = 4;
  const bool may_crowd = workers == 1 && plan.first().runs_at_once == 1 &&
                         !plan.config.train.time_limit && threads >= usable_cores();
  // That gains little time, and so may take little memory.
  constexpr double max_crowding_bytes = 256e6;
  const double bytes = std::ranges::max(plan.networks, {}, &NetworkJob::memory_bytes).memory_bytes;
  const auto affordable = static_cast<std::size_t>(max_crowding_bytes / bytes);
  const std::size_t by_cores =
      may_crowd ? std::clamp(affordable, threads, max_for_each_core * threads) : threads / workers;
  // Half of the memory is left for the table.
  const double memory = usable_memory() / 2 / static_cast<double>(plan.first().runs_at_once);
  const auto most =
      static_cast<std::size_t>(std::clamp(memory / bytes, 1.0, static_cast<double>(by_cores)));
  if (plan.members.size() > 1) {
    return std::min(most, plan.networks.size());
  }
  const std::size_t turns = (plan.networks.size() + most - 1) / most;
  return (plan.networks.size() + turns - 1) / turns;
}

}  // namespace descent
