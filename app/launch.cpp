#include "launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <new>
#include <thread>

#include "console.hpp"
#include "descent/formats/json.hpp"
#include "exit_status.hpp"
#include "signals.hpp"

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

int report(const Outcome& outcome, bool json) {
  if (!outcome.message.empty()) {
    Console().error(outcome.message);
    if (json && !has_printed()) {
      // If this fails too, the message above still stands.
      outcome_of([&] {
        print(to_pretty_json(failure_to_value(outcome.message)));
        return 0;
      });
    }
  }
  return outcome.status;
}

std::string of_parent(const char* file) {
  std::ifstream text(fmt::format("/proc/{}/{}", getppid(), file));
  return {std::istreambuf_iterator<char>(text), {}};
}

/// Every process inside a Slurm step has its count of tasks. A rank is one that srun itself
/// started, or that it offers PMIx to, outside an interactive shell.
bool is_slurm_task() {
  return of_parent("comm").starts_with("slurmstepd") ||
         (!environment("PMIX_RANK").empty() && environment("SLURM_PTY_PORT").empty());
}

/// As Open MPI, MPICH and srun tell it; 0 without a launcher.
std::size_t launched_ranks() {
  if (environment("DESCENT_MPI") == "off") {
    return 0;
  }
  for (const std::string name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::string count = environment(name.c_str());
        !count.empty() && (!name.starts_with("SLURM") || is_slurm_task())) {
      return std::strtoul(count.c_str(), nullptr, 10);
    }
  }
  return 0;
}

/// A script that runs on each rank decides for itself which of them call a command.
bool is_run_by_script() {
  const std::string inherited = of_parent("environ");
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "PMIX_RANK="},
      [&](const char* name) { return inherited.find(name) != std::string::npos; });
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

int run_reporting_errors(bool json, const std::function<int()>& command) {
  return report(outcome_of(command), json);
}

descent::Value failure_to_value(const std::string& message) {
  return descent::Value::map({{"status", "failed"}, {"message", message}});
}

int run_on_cluster(bool json, const std::function<int(descent::Cluster&)>& command) {
  const std::unique_ptr<descent::Cluster> cluster = join_cluster();
  Outcome own = outcome_of([&] { return command(*cluster); });
  if (!cluster->leads() && !own.message.empty()) {
    own.message = fmt::format("rank {}: {}", cluster->rank(), own.message);
  }
  const Outcome outcome = cluster->conclude(own);
  const int status = cluster->leads() ? report(outcome, json) : outcome.status;
  // A launcher would take a rank's death for a crash.
  if (cluster->size() == 1) {
    reraise_interrupt(status);
  }
  return status;
}

int run_once(const std::string& words, bool json, const std::function<int()>& command) {
  if (launched_ranks() <= 1 || is_run_by_script()) {
    return command();
  }
  return run_on_cluster(json, [&](descent::Cluster& cluster) {
    const std::string own = std::filesystem::current_path().string() + '\n' + words;
    const bool repeats_the_lead = cluster.broadcast(own, 0) == own && !cluster.leads();
    return repeats_the_lead ? exit_status::done : command();
  });
}

void report_binding(const descent::Cluster& cluster, descent::Log& log) {
  const std::size_t cores = std::thread::hardware_concurrency();
  if (launched_ranks() > 0 && cores > 1 && descent::allowed_cores().count() == 1) {
    const std::string message =
        "the launcher has bound this rank to one core; for threads, pass --bind-to none to mpirun, "
        "or --cpus-per-task to srun";
    cores / cluster.neighbours() > 1 ? log.warn(message) : log.info(message);
  }
}

}  // namespace trainer
