#pragma once

#include <optional>

#include "descent/fit/observer.hpp"
#include "descent/fit/plan.hpp"
#include "descent/optim/cluster.hpp"
#include "descent/run/run_folder.hpp"

namespace descent {

/// What a folder's earlier starts mean for this one.
struct Resumption {
  /// The run's length at its first start, which the schedules keep.
  Epochs first_length;
  /// The summary, if the run is finished already.
  std::optional<Summary> finished{};
};

/// The settings of the run in a folder, as its newest checkpoint or else its config.yaml has them.
/// Null if it holds no run. Throws InputError if they are damaged.
Value stored_settings(const std::filesystem::path& folder);

/// Throws InputError, with the differences, if the run in the folder or any of its members had
/// other settings or other data. Warns of damaged checkpoints.
Resumption check_resumption(const Plan& plan, const RunFolder& folder, Log& log);

/// The bytes of the newest whole checkpoint that a plan of one network can go on from, if any.
std::string newest_checkpoint(const Plan& plan, const RunFolder& folder);

/// Restores the fit's trainer, on all ranks, from the lead's checkpoint if that is not empty. The
/// other machines need not see the lead's disk.
void share_checkpoint(const FitView& fit, std::string bytes, Cluster& cluster);

}  // namespace descent
