#pragma once

#include "descent/fit/plan.hpp"

namespace descent {

/// The plan's `expect`, with the value of each baseline. Throws InputError, with the lines of
/// `tree`, for a baseline that cannot be read, lacks the metric, or was judged on mostly other
/// rows.
Expectations read_baselines(const Plan& plan, const Value& tree);

}  // namespace descent
