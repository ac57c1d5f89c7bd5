#pragma once

#include "console.hpp"
#include "descent/compare/trial_verdicts.hpp"
#include "descent/sweep/sweep.hpp"

namespace trainer {

/// In a terminal a live line with the best trial so far; in a pipe a line for each result.
class SweepDisplay {
 public:
  SweepDisplay(Console& console, const descent::SweepOptions& options)
      : console_(console), options_(options) {}

  void show(const descent::Trial& trial, double seconds_left);

 private:
  Console& console_;
  const descent::SweepOptions& options_;
  std::vector<bool> seen_;
  std::optional<descent::Trial> best_;
};

/// The best trials, ranked, what may be concluded, and a count of all.
void print_ranking(const descent::Sweep& sweep, const descent::TrialVerdicts& verdicts);

/// What `--dry-run` shows. `trials` has the settings of those that are known.
void print_preview(const std::vector<descent::Value>& trials, const descent::SweepOptions& options,
                   bool json);

}  // namespace trainer
