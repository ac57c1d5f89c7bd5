#pragma once

#include "descent/compare/trial_verdicts.hpp"
#include "descent/sweep/sweep.hpp"

namespace descent {

/// The best trial that has a score; null if there is none.
const Trial* best_trial(const Sweep& sweep);

/// A trial's entry in summary.json, without its verdict.
Value trial_to_value(const Trial& trial, const std::string& metric);

struct SweepResults {
  /// The content of summary.json.
  Value summary;
  TrialVerdicts verdicts;
};

/// Writes trials.csv, repeats.csv, best.yaml and summary.json.
SweepResults write_sweep_results(Sweep& sweep, std::string_view status);

}  // namespace descent
