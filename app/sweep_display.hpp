#pragma once

#include "console.hpp"
#include "descent/sweep/sweep.hpp"

namespace trainer {

/// In a terminal a live line with the best trial so far; in a pipe a line for each result.
class SweepDisplay {
 public:
  SweepDisplay(Console& console, const descent::SweepOptions& options)
      : console_(console), options_(options) {}

  void show(const descent::Trial& trial);

 private:
  Console& console_;
  const descent::SweepOptions& options_;
  std::vector<bool> seen_;
  std::optional<descent::Trial> best_;
};

/// The best trials, ranked, and a count of the others.
std::string ranking_text(const descent::Sweep& sweep);

}  // namespace trainer
