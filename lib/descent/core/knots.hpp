#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

namespace descent {

/// Training takes denormal numbers for zero. Knots that lie this far apart differ even then.
inline constexpr float min_knot_distance = 2 * std::numeric_limits<float>::min();

/// Where a number lies among rising knots: `share` of the way from knot `bin` to the next.
struct KnotPlace {
  std::size_t bin = 0;
  float share = 0;
};

/// Needs at least two knots, all different. A number beyond them counts as the nearest one.
inline KnotPlace locate(std::span<const float> knots, float number) {
  // A binary search without branches, which random rows would mispredict every other time.
  std::size_t bin = 0;
  for (std::size_t left = knots.size() - 1; left > 1; left -= left / 2) {
    bin += knots[bin + left / 2] <= number ? left / 2 : 0;
  }
  const float share = (number - knots[bin]) / (knots[bin + 1] - knots[bin]);
  return {bin, std::min(std::max(share, 0.0F), 1.0F)};
}

}  // namespace descent
