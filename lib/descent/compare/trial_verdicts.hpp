#pragma once

#include <map>
#include <optional>

#include "descent/compare/comparison.hpp"

namespace descent {

/// How the completed trials of a sweep stand to the best of them.
struct TrialVerdicts {
  /// By the trial's number.
  std::map<std::int64_t, Estimate> trials{};
  /// What the sweep's choice achieves on repeats that had no part in it. Empty without repeats.
  std::optional<Estimate> choice{};
  /// What may be concluded, in sentences.
  std::vector<std::string> conclusion{};
  /// Of the best trial; see `describe_edges`.
  std::vector<std::string> edges{};
};

/// `summary` is the content of the sweep's summary.json. There are no verdicts without repeats or
/// folds, nor if the trials' runs can no longer be read.
TrialVerdicts judge_trials(const std::filesystem::path& sweep, const Value& summary);

/// A trial's `parameters`, with a dotted key for each key inside a choice.
Value flat_parameters(const Value& parameters);

}  // namespace descent
