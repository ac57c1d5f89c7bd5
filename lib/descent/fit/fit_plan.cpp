#include "descent/fit/fit_plan.hpp"

#include <algorithm>
#include <chrono>

#include "descent/core/machine.hpp"
#include "descent/fit/assembly.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/fit/refit.hpp"
#include "descent/fit/scheduler.hpp"

namespace descent {
namespace {

/// With the step at which a network diverged, so that a rerun ends alike.
std::vector<std::int64_t> steps_taken(const TrainedNetworks& trained) {
  std::vector<std::int64_t> steps;
  for (const std::optional<TrainedNetwork>& network : trained) {
    steps.push_back(network ? network->summary.steps +
                                  (network->summary.status == Status::diverged ? 1 : 0)
                            : 0);
  }
  return steps;
}

}  // namespace

FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster) {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t threads = std::min(threads_for_networks(plan, cluster), usable_cores());
  Scheduler scheduler(plan, observer, cluster);
  const TrainedNetworks trained = scheduler.train_networks();
  FitResult result = assemble(plan, trained, threads, observer);
  result.history = scheduler.history();
  result.steps_taken = steps_taken(trained);
  if (plan.config.train.refit && result.summary.status == Status::completed) {
    const std::vector<PlannedNetwork> refits = plan_refits(plan, result.summary);
    adopt_refits(plan, refits, scheduler.train_refits(refits), threads, result, observer);
  }
  add_distributions(plan, result);
  result.summary.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  observer.on_end(plan, result);
  return result;
}

}  // namespace descent
