#pragma once

#include "descent/report/importance.hpp"
#include "descent/report/page.hpp"
#include "descent/run/run_record.hpp"

namespace descent {

// The sections of a run's page that are about its model, and not about its training.

/// The most important columns, and their effect curves.
void add_importance(Page& page, const Importance& importance, const RunRecord& run);

/// How the predictions compare with the truth: at each threshold, by class, and over time.
void add_fit(Page& page, const Value& fit, const RunRecord& run);

}  // namespace descent
