#pragma once

#include <vector>

#include "descent/fit/observer.hpp"
#include "descent/fit/plan.hpp"

namespace descent {

struct SmokePlan {
  /// Begins a message about this plan, as in "member 2: ". It is empty for a run of one network.
  std::string prefix;
  Plan plan;
};

/// For each member and for the student, a plain run of four steps on a sample of the rows. Throws
/// InputError for an `expect` that no model could meet.
std::vector<SmokePlan> make_smoke_plans(Config config, Log& log);

/// Trains each plan in a temporary folder, resumes it to the same bits, and predicts. Gives the
/// first one's summary, or that of the first which diverges.
Summary run_smoke(const std::vector<SmokePlan>& plans);

}  // namespace descent
