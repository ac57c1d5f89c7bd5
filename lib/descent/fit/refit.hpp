#pragma once

#include <vector>

#include "descent/fit/scheduler.hpp"

// `train.refit`: the chosen members are trained again, on the training and validation rows
// together.
namespace descent {

/// The rows of a refit.
Split split_for_refit(const Plan& plan);

/// For each member that has a weight, a job of as many epochs as validation chose.
std::vector<Refit> plan_refits(const Plan& plan, const Summary& summary);

/// Puts the refitted networks in the place of the result's, if all of them came far enough.
void adopt_refits(const Plan& plan, const std::vector<Refit>& refits,
                  const std::vector<TrainedNetwork>& trained, std::size_t threads,
                  FitResult& result, Log& log);

}  // namespace descent
