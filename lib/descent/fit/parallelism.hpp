#pragma once

#include "descent/fit/plan.hpp"
#include "descent/optim/cluster.hpp"

// How a fit of several networks uses the machine. None of this changes a bit of the result.
namespace descent {

/// The part of its GPU's free memory to set aside for one of the plan's networks; 0 on the CPU.
double gpu_share_of(const Plan& plan);

/// The threads that the whole fit may keep busy.
std::size_t threads_for_networks(const Plan& plan, const Cluster& cluster);

/// How many networks train side by side.
std::size_t count_networks_at_once(const Plan& plan, const Cluster& cluster);

}  // namespace descent
