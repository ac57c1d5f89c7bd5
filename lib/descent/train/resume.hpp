#pragma once

#include <optional>

#include "descent/train/checkpoint.hpp"
#include "descent/train/run_folder.hpp"
#include "descent/train/summary.hpp"

namespace descent {

/// What a folder offers to go on from. With neither, the run starts afresh.
struct Resumption {
  /// The newest whole checkpoint, and its file.
  std::optional<Checkpoint> checkpoint{};
  std::filesystem::path file{};
  /// The summary, if the run is finished already.
  std::optional<Summary> finished{};
};

/// Warns of damaged checkpoints and passes over them. Throws InputError, with the differences, if
/// the folder's run had other settings or other data.
Resumption find_resumption(const Plan& plan, const RunFolder& folder, Log& log);

/// The plan with its schedules as long as they were at the run's first start.
Plan continued_plan(Plan plan, const Checkpoint& checkpoint, Log& log);

/// How many epochs the schedules of the folder's folds spanned at their first start.
std::int64_t first_epochs(const RunFolder& folder);

}  // namespace descent
