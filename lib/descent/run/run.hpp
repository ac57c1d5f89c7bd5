#pragma once

#include "descent/optim/cluster.hpp"
#include "descent/run/run_recorder.hpp"

namespace descent {

struct RunOptions {
  std::filesystem::path folder;
  Existing existing = Existing::refuse;
  ReporterFactory make_reporter{};
  /// What was logged while the plan was made; train.log begins with it.
  MemoryLog earlier{};
  Sync sync = Sync::yes;
  Cluster* cluster = &Cluster::alone();
};

/// A fit that leaves a run folder, or goes on with the one that it finds. In a cluster this is for
/// the lead, which alone writes and decides.
Summary run(Plan plan, const RunOptions& options, Observer& observer);

/// The other ranks' part in that run. It ends by JobEnded if the lead concludes early.
void follow_run(Plan plan, Cluster& cluster, Observer& observer);

}  // namespace descent
