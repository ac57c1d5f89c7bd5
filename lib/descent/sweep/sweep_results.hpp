#pragma once

#include "descent/sweep/sweep.hpp"

namespace descent {

/// The best trial that has a score; null if there is none.
const Trial* best_trial(const Sweep& sweep);

/// The content of a sweep's summary.json.
Value sweep_summary(const Sweep& sweep, std::string_view status);

/// Writes trials.csv, best.yaml and summary.json.
void write_sweep_results(Sweep& sweep, std::string_view status);

/// A parameter's value on one line: a scalar as it is, and anything else as JSON.
std::string setting_text(const Value& value);

}  // namespace descent
