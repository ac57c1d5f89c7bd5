#pragma once

#include "descent/fit/plan.hpp"

namespace descent {

/// What is needed to read a run's scores, under its keys in summary.json: `baseline`, the metrics
/// of the best constant prediction; `headline`, the metric to lead with; and `judged_rows`, a hash
/// of the validation and test rows' places and targets. `judged_sample` has the least hashes of
/// each part's rows, from which the overlap of two runs' rows can be estimated.
Value describe_judged_rows(const Plan& plan);

/// All that decides what the loss measures. `settings` is a run's config, resolved.
Value loss_definition(const Value& settings);
/// Whether a metric's meaning depends on that.
bool is_own_loss(std::string_view metric);

/// What to add to a message that two runs were judged on different rows. Each is a summary.
std::string_view advice_on_rows(const Value& first, const Value& second);

/// The share of the `part`'s rows, "validation" or "test", that two runs have in common. Each
/// argument has the keys above. A run of an earlier format shares either all its rows or none.
double share_of_common_rows(const Value& first, const Value& second, const std::string& part);

}  // namespace descent
