#include "launch.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <new>

#include "console.hpp"
#include "exit_status.hpp"

#ifdef DESCENT_HAS_MPI
#include "descent/distributed/mpi_cluster.hpp"
#endif

namespace trainer {
namespace {

using descent::Outcome;

Outcome outcome_of(const std::function<int()>& command) {
  try {
    return {command()};
  } catch (const descent::JobEnded& ended) {
    return {ended.status(), ended.what()};
  } catch (const descent::InputError& error) {
    return {exit_status::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {exit_status::machine_failed, "out of memory"};
  } catch (const std::exception& error) {
    return {exit_status::machine_failed, error.what()};
  }
}

int report(const Outcome& outcome) {
  if (!outcome.message.empty()) {
    Console().error(outcome.message);
  }
  return outcome.status;
}

/// As Open MPI, MPICH and srun tell it. SLURM_NTASKS is no sign: a batch script has it too.
std::size_t launched_ranks() {
  if (environment("DESCENT_MPI") == "off") {
    return 1;
  }
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::string count = environment(name); !count.empty()) {
      return std::strtoul(count.c_str(), nullptr, 10);
    }
  }
  return 1;
}

std::unique_ptr<descent::Cluster> join_cluster() {
  const std::size_t ranks = launched_ranks();
  if (ranks <= 1) {
    return std::make_unique<descent::Cluster>();
  }
#ifdef DESCENT_HAS_MPI
  auto cluster = std::make_unique<descent::MpiCluster>();
  if (cluster->size() == ranks) {
    return cluster;
  }
  const char* fault = "MPI does not connect them; use this MPI's own mpirun, or srun --mpi=pmix";
#else
  const char* fault = "this trainer was built without MPI; install it and build again";
#endif
  throw descent::InputError(fmt::format(
      "{} ranks were launched, but {}. For separate runs set DESCENT_MPI=off", ranks, fault));
}

}  // namespace

int run_reporting_errors(const std::function<int()>& command) {
  return report(outcome_of(command));
}

int run_on_cluster(const std::function<int(descent::Cluster&)>& command) {
  const std::unique_ptr<descent::Cluster> cluster = join_cluster();
  Outcome own = outcome_of([&] { return command(*cluster); });
  if (!cluster->leads() && !own.message.empty()) {
    own.message = fmt::format("rank {}: {}", cluster->rank(), own.message);
  }
  const Outcome outcome = cluster->conclude(own);
  return cluster->leads() ? report(outcome) : outcome.status;
}

}  // namespace trainer
