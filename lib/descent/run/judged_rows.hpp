#pragma once

#include "descent/fit/plan.hpp"

namespace descent {

/// What is needed to read a run's scores, under its keys in summary.json: `baseline`, the metrics
/// of the best constant prediction; `headline`, the metric to lead with; and `judged_rows`, a hash
/// of the validation and test rows' places and targets.
Value describe_judged_rows(const Plan& plan);

}  // namespace descent
