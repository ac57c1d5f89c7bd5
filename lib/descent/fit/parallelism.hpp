#pragma once

#include "descent/fit/plan.hpp"
#include "descent/optim/cluster.hpp"

// How a fit of several members uses the machine. None of this changes a bit of the result.
namespace descent {

/// The threads that the whole fit may keep busy.
std::size_t threads_for_networks(const Plan& plan, const Cluster& cluster);

/// How many members train side by side.
std::size_t count_networks_at_once(const Plan& plan, const Cluster& cluster);

}  // namespace descent
