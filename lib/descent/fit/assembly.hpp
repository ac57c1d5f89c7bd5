#pragma once

#include "descent/core/thread_pool.hpp"
#include "descent/fit/scheduler.hpp"

// How trained networks become the result of a fit.
namespace descent {

/// The result of a fit whose model is this network as it was trained.
FitResult result_of_network(const NetworkJob& job, const TrainedNetwork& trained);

/// Joins the plan's networks, fits the head on the held-out rows, and scores the model. If the
/// observer asks to stop, only a sample of those rows is used.
FitResult assemble(const Plan& plan, const TrainedNetworks& trained, std::size_t threads,
                   Observer& observer);

/// Gives the result's model what `evaluate`, `explain`, intervals and a later `init_from` need to
/// know of the rows.
void add_distributions(const Plan& plan, FitResult& result);

}  // namespace descent
