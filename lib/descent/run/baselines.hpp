#pragma once

#include "descent/fit/plan.hpp"

namespace descent {

/// The plan's `expect`, with the value of each baseline. Throws InputError, with the lines of
/// `tree`, for a baseline that cannot be read, lacks the metric, measures another loss, was judged
/// on mostly other rows, or lies in `out`, where the run would replace it.
Expectations read_baselines(const Plan& plan, const Value& tree, const std::filesystem::path& out);

}  // namespace descent
