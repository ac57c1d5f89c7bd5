#pragma once

#include "descent/fit/observer.hpp"
#include "descent/fit/time_budget.hpp"
#include "descent/optim/cluster.hpp"

namespace descent {

/// Trains the plan's networks, makes a model of them, and refits if it says so. Divergence is a
/// status, not an exception. All ranks of the cluster call it alike.
FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster = Cluster::alone());

// The stages of `fit`. None calls `on_end`.

FitResult train_network(const Plan& plan, const StepLimit& limit, Observer& observer,
                        Cluster& cluster);

struct NetworkResults {
  /// Empty for one that was not begun.
  std::vector<std::optional<FitResult>> networks;
  /// The mean of the first member's networks.
  std::vector<EpochRow> history;
};

/// Each as a fit of its own, side by side.
NetworkResults train_networks(const Plan& plan, TimeBudget& budget, Observer& observer,
                              Cluster& cluster);

FitResult combine(const Plan& plan, const NetworkResults& trained, ThreadPool& pool, Log& log);

/// Puts the model of all rows in the place of the result's, unless time runs out.
void refit(const Plan& plan, TimeBudget& budget, FitResult& result, Observer& observer,
           Cluster& cluster);

}  // namespace descent
