#pragma once

#include "descent/compare/candidates.hpp"
#include "descent/compare/statistics.hpp"

namespace descent {

/// The runs of several candidates that can be compared in pairs.
struct Pairing {
  /// For each candidate, a run for each repeat. One that has diverged or has no score has none.
  std::vector<std::vector<const SavedRun*>> runs;
  /// Of the candidates that have runs. Each `group` is its candidate's index.
  std::vector<Scores> scores;
  Design design;
};

/// Pairs completed runs by their held-out rows, and then in the order of their seeds. Warns of runs
/// that find no partner. Throws InputError if none has the metric, or no rows are common to all.
Pairing pair_runs(const std::vector<Candidate>& candidates, const std::string& metric, Log& log);

}  // namespace descent
