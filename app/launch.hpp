#pragma once

#include <functional>

#include "descent/optim/cluster.hpp"

namespace trainer {

/// Runs a command, reports any error, and returns the exit status.
int run_reporting_errors(const std::function<int()>& command);

/// The same for a command that several ranks can share. MPI starts only if a launcher such as
/// mpirun started several; then all end with the same status, and the lead alone reports.
int run_on_cluster(const std::function<int(descent::Cluster&)>& command);

}  // namespace trainer
