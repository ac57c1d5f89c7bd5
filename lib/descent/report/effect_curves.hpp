#pragma once

#include "descent/report/importance.hpp"

namespace descent {

/// Gives an importance whose effects are ranked the curves of its first columns, as the mean over
/// these rows.
void add_effect_curves(const Model& model, const Table& table, const Rows& rows,
                       Importance& importance);

/// So many predictions that takes for each row, at most.
inline constexpr double predictions_for_curves = 60;

}  // namespace descent
