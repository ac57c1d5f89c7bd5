#pragma once

#include "descent/fit/plan.hpp"
#include "descent/fit/summary.hpp"

namespace descent {

/// The content of summary.json. `folder` is the run's, if it has one.
Value summary_to_value(const Summary& summary, const Plan& plan,
                       const std::filesystem::path& folder = {});
Summary summary_from_value(const Value& value);

/// A summary of format 1 has no baseline, and leads with its task's first metric.
std::string headline_of(const Value& saved);
Metrics baseline_of(const Value& saved);

}  // namespace descent
