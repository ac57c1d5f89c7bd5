#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "descent/core/text.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/fold_progress.hpp"
#include "descent/fit/observers.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/train/devices.hpp"

namespace descent {
namespace {

/// Lowers `bound` to `value`, unless it is lower already.
void lower_to(std::atomic<std::size_t>& bound, std::size_t value) {
  std::size_t seen = bound;
  while (value < seen && !bound.compare_exchange_weak(seen, value)) {
  }
}

void announce(const Plan& plan, std::size_t at_once, const Cluster& cluster, Log& log) {
  const RowCounts rows = plan.row_counts();
  const std::string size =
      plan.members.size() > 1
          ? ""
          : fmt::format(" of {} parameters", format_count(plan.first().weight_count));
  log.info(fmt::format("training {}{} on {} rows ({} more for test)", plan.describe_networks(),
                       size, rows.train, rows.test));
  log.info(fmt::format("kernels: {}; ranks: {}; {} at a time: {}", kernels_of(plan.first()),
                       cluster.size(), plan.config.train.folds ? "folds" : "members", at_once));
}

}  // namespace

NetworkResults train_networks(const Plan& plan, TimeBudget& budget, Observer& observer,
                              Cluster& cluster) {
  FoldProgress progress(plan, observer);
  const std::size_t at_once = count_networks_at_once(plan, cluster);
  announce(plan, at_once, cluster, observer);
  std::vector<std::optional<FitResult>> results(plan.networks.size());
  // For each member, its networks from this one on are not begun, or are stopped.
  std::vector<std::atomic<std::size_t>> wanted(plan.members.size());
  std::ranges::for_each(wanted, [&](auto& bound) { bound = results.size(); });
  const auto fit_network = [&](std::size_t network, std::atomic<std::size_t>& bound) {
    Plan own = plan.alone(network);
    own.networks.front().networks_at_once = at_once;
    own.networks.front().limit = budget.limit_for(network, at_once);
    StopWhen unwanted([&](const Progress&) { return network >= bound; });
    const std::unique_ptr<Observers> observers = progress.observe(network);
    observers->add(unwanted);
    FitResult& result = results[network].emplace(fit(own, *observers, cluster));
    result.held_out.clear();
    if (result.summary.status == Status::diverged) {
      // Earlier folds go on, so that which one is blamed does not depend on which was faster.
      lower_to(bound, network + 1);
    }
  };
  std::atomic<std::size_t> next = 0;
  ThreadPool(at_once).run(at_once, [&](std::size_t) {
    try {
      for (std::size_t network = next++; network < results.size(); network = next++) {
        if (auto& bound = wanted[plan.member_of(network)];
            network < bound && budget.may_begin(network)) {
          fit_network(network, bound);
        }
      }
    } catch (...) {
      std::ranges::for_each(wanted, [](auto& bound) { bound = 0; });
      throw;
    }
  });
  return {std::move(results), progress.history()};
}

}  // namespace descent
