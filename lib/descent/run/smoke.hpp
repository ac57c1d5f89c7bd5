#pragma once

#include "descent/fit/plan.hpp"
#include "descent/fit/summary.hpp"

namespace descent {

/// A plan for a few steps of the config on the first rows of its files. It reads on only as far as
/// it must to make sense of them, as in a file that is sorted by class. Of folds it takes the
/// first.
Plan make_smoke_plan(Config config, Log& log);

/// Trains, stops, resumes, saves and predicts in a temporary folder, which it removes. Throws Error
/// if the resumed run or the loaded model differs from what it should be.
Summary run_smoke(const Plan& plan);

}  // namespace descent
