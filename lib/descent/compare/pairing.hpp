#pragma once

#include <map>

#include "descent/compare/candidates.hpp"
#include "descent/compare/statistics.hpp"

namespace descent {

/// The runs of several candidates that can be compared in pairs.
struct Pairing {
  /// For each candidate, a run for each repeat. One with a run that has no score has none.
  std::vector<std::vector<const SavedRun*>> runs;
  /// By the index of each candidate that has runs. Their `group` is not set.
  std::map<std::size_t, Scores> scores;
  Design design;
};

/// Pairs completed runs by their held-out rows, and then in the order of their seeds. Warns of runs
/// that find no partner. Throws InputError if none has the metric, their losses differ, or no rows
/// are common to all.
Pairing pair_runs(const std::vector<Candidate>& candidates, const std::string& metric, Log& log);

}  // namespace descent
