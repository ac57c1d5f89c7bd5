#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/core/value.hpp"

namespace descent {

/// A run's folder, with its config.yaml and its summary.json. That is null until the run ends.
struct SavedRun {
  std::filesystem::path folder;
  Value config;
  Value summary;

  bool has_status(std::string_view status) const;
  /// The same for runs that were judged on the same rows, in the same folds.
  std::string held_out_rows() const;
};

/// Runs that differ only in their seeds and splits.
struct Candidate {
  /// By dotted key, without what tells repeats apart or leaves the model as it is.
  Value settings;
  std::vector<SavedRun> runs;
};

/// The run in the folder and, if that is a sweep's trial, its further repeats.
std::vector<std::filesystem::path> repeat_folders(const std::filesystem::path& folder);

/// Of those runs. Throws InputError if the folder holds none, or a file is damaged.
Candidate read_candidate(const std::filesystem::path& folder);

/// Each folder is a run, a trial or a sweep. Runs with equal settings make one candidate.
std::vector<Candidate> read_candidates(const std::vector<std::filesystem::path>& folders);

}  // namespace descent
