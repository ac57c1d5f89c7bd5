#pragma once

#include "descent/fit/observer.hpp"
#include "descent/fit/plan.hpp"
#include "descent/optim/cluster.hpp"

namespace descent {

/// Trains the plan's networks, makes a model of them, and refits if it says so. Divergence is a
/// status, not an exception. All ranks of the cluster call it alike.
FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster = Cluster::alone());

}  // namespace descent
