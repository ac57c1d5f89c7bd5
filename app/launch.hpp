#pragma once

#include <functional>

#include "descent/core/log.hpp"
#include "descent/core/value.hpp"
#include "descent/optim/cluster.hpp"

namespace trainer {

/// Runs a command, reports any error, and returns the exit status. With `json`, an error is also
/// printed as JSON, unless there is a result already.
int run_reporting_errors(bool json, const std::function<int()>& command);

/// What `--json` and `--events` give for an error.
descent::Value failure_to_value(const std::string& message);

/// The same for a command that several ranks can share. MPI starts only if a launcher such as
/// mpirun started several; then all end with the same status, and the lead alone reports.
int run_on_cluster(bool json, const std::function<int(descent::Cluster&)>& command);

/// For a command that ranks cannot share: those that were given the lead's `words` leave it to
/// that.
int run_once(const std::string& words, bool json, const std::function<int()>& command);

/// Says so if a launcher has bound this process to a single core.
void report_binding(const descent::Cluster& cluster, descent::Log& log);

}  // namespace trainer
