#pragma once

#include "descent/report/chart.hpp"
#include "descent/run/run_record.hpp"

namespace descent {

/// The loss and each validation metric, by epoch.
std::vector<Chart> epoch_charts(const RunRecord& run);

/// For each of these columns of metrics.csv, a chart with a line for each run.
std::vector<Chart> overlaid_charts(const std::vector<RunRecord>& runs,
                                   const std::vector<std::string>& names);

/// The loss, the learning rate, and each tensor's gradient norm and update ratio, by step.
std::vector<Chart> step_charts(const Value& diagnostics);

/// Actual against predicted values, for each target.
std::vector<Chart> prediction_charts(const Value& targets);

/// The precision-recall and reliability curves of `measure_fit`.
std::vector<Chart> probability_charts(const Value& fit);

/// Predictions and truth over time.
Chart time_chart(const Value& timeline);

}  // namespace descent
