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

/// Makes the result that of a student, which has a network for each split. Its head is fitted and
/// it is scored as its teacher was.
void adopt_student(const Plan& plan, Model student, std::size_t threads, FitResult& result,
                   Log& log);

/// Puts these networks, which have trained on all rows, in the place of the model's. The head and
/// the validation metrics stay, as no rows are left to fit or score them on.
void replace_networks(const Plan& plan, std::vector<Model::Network> networks, std::size_t threads,
                      FitResult& result);

/// Gives the result's model what `evaluate`, `explain`, intervals and a later `init_from` need to
/// know of the rows.
void add_distributions(const Plan& plan, FitResult& result);

}  // namespace descent
