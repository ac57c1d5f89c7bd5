#pragma once

#include <functional>

#include "descent/formats/files.hpp"
#include "descent/train/observer.hpp"

namespace descent {

struct RunOptions {
  std::filesystem::path folder;
  Existing existing = Existing::refuse;
  std::vector<Observer*> observers{};
  /// Asked after each step. True ends the run as `interrupted`, with a checkpoint.
  std::function<bool(const Progress&)> should_stop{};
  /// What was logged while the plan was made; train.log begins with it.
  MemoryLog earlier{};
  Sync sync = Sync::yes;
};

/// Trains, and leaves a run folder. Divergence is a status, not an exception.
Summary run(const Plan& plan, const RunOptions& options, Log& log);

}  // namespace descent
