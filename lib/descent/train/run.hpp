#pragma once

#include <functional>

#include "descent/formats/files.hpp"
#include "descent/train/observer.hpp"

namespace descent {

/// Makes an observer for one run folder, of which a sweep has many. Called from any thread.
using ObserverFactory = std::function<std::unique_ptr<Observer>()>;

struct RunOptions {
  std::filesystem::path folder;
  Existing existing = Existing::refuse;
  std::vector<Observer*> observers{};
  ObserverFactory make_observer{};
  /// Asked before each step, on every rank. True ends the run as `interrupted`, with a checkpoint.
  /// Each fold asks for itself, from its own thread.
  std::function<bool(const Progress&)> should_stop{};
  /// What was logged while the plan was made; train.log begins with it.
  MemoryLog earlier{};
  Sync sync = Sync::yes;
  Cluster* cluster = &Cluster::alone();
};

/// Trains, and leaves a run folder. Divergence is a status, not an exception. In a cluster this is
/// for the lead, which alone writes and decides.
Summary run(const Plan& plan, const RunOptions& options, Log& log);

/// The other ranks' part in that run. It ends by JobEnded if the lead concludes early.
void follow_run(const Plan& plan, const RunOptions& options);

}  // namespace descent
