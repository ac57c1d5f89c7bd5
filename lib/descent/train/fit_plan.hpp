#pragma once

#include "descent/optim/cluster.hpp"
#include "descent/train/observer.hpp"
#include "descent/train/plan.hpp"

namespace descent {

/// Trains the plan's members, and refits if it says so. Divergence is a status, not an exception.
/// All ranks of the cluster call it alike.
FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster = Cluster::alone());

// The two ways to train, which `fit` chooses between. Neither calls `on_end`.
FitResult train_network(const Plan& plan, Observer& observer, Cluster& cluster);
FitResult train_members(const Plan& plan, Observer& observer, Cluster& cluster);

}  // namespace descent
