#pragma once

#include "descent/fit/observer.hpp"
#include "descent/report/importance.hpp"

namespace descent {

/// The importance that is worth a twentieth of the fit's work, or less under a time limit. It is
/// absent if that would tell too little, unless it is `needed`.
std::optional<Importance> affordable_importance(const Plan& plan, const FitResult& result,
                                                bool needed);

/// Adds what a page shows of a fit's data, parameters and model to a map.
void add_diagnostics(const Plan& plan, const FitResult& result,
                     const std::optional<Importance>& importance, Value& diagnostics);

}  // namespace descent
