#pragma once

#include "descent/optim/cluster.hpp"
#include "descent/train/plan.hpp"

// How a cross-validation uses the machine. None of this changes a bit of the result.
namespace descent {

/// The threads that the whole cross-validation may keep busy.
std::size_t threads_for_folds(const Plan& plan, const Cluster& cluster);

/// How many folds train side by side.
std::size_t count_folds_at_once(const Plan& plan, const Cluster& cluster);

}  // namespace descent
