#pragma once

#include <span>
#include <vector>

#include "descent/calibrate/held_out.hpp"

namespace descent {

/// What one target's intervals are fitted to: the held-out rows' absolute errors.
struct HeldOutErrors {
  std::vector<double> errors{};
  /// Any positive numbers.
  std::vector<double> weights{};
  /// 0 or 1. Rows that belong together are in one half.
  std::vector<std::uint8_t> halves{};
};

/// One way to sort those rows into bins, along which the errors' spread may vary.
struct Grouping {
  Bins bins;
  std::vector<std::uint8_t> of_row{};
};

/// A level's interval holds that share of the weight of new rows.
ConformalModel fit_conformal(const HeldOutErrors& found, const std::vector<Grouping>& groupings);

/// For each target of a regression, from the parts' errors on those of their validation rows that
/// are among `rows`. Spreads follow the bins of the histograms. There are none without such rows.
std::vector<ConformalModel> fit_intervals(std::span<const HeldOut> parts, const RowSet& rows,
                                          const std::vector<Histogram>& histograms);

}  // namespace descent
