#pragma once

#include "descent/calibrate/held_out.hpp"

namespace descent {

/// For each target of a regression, from the parts' errors on their validation rows. Spreads follow
/// the bins of the histograms. There are none if those rows are too few.
std::vector<ConformalModel> fit_intervals(std::span<const HeldOut> parts, const Table& table,
                                          const std::vector<Histogram>& histograms);

}  // namespace descent
