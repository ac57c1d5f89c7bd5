#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>

#include "descent/core/host_device.hpp"
#include "descent/core/matrix.hpp"

namespace descent {

/// Training takes denormal numbers for zero. Knots that lie this far apart differ even then.
inline constexpr float min_knot_distance = 2 * std::numeric_limits<float>::min();

/// Where a number lies among rising knots: `share` of the way from knot `bin` to the next.
struct KnotPlace {
  std::size_t bin = 0;
  float share = 0;
};

/// `locate` is quickest for a multiple of so many numbers.
inline constexpr std::size_t located_together = 8;

namespace detail {

/// Binary searches without branches, which random rows would mispredict every other time. Several
/// run side by side, as each waits for its loads.
template <std::size_t Count, class Use>
DESCENT_HOST_DEVICE void locate_some(const std::span<const float> knots, const ConstMatrix column,
                                     const std::size_t first, const Use& use) {
  std::array<float, Count> numbers{};
  for (std::size_t i = 0; i < Count; ++i) {
    numbers[i] = column(first + i, 0);
  }
  std::array<std::size_t, Count> bins{};
  for (std::size_t left = knots.size() - 1; left > 1; left -= left / 2) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; ++i) {
      bins[i] += knots[bins[i] + left / 2] <= numbers[i] ? left / 2 : 0;
    }
  }
  for (std::size_t i = 0; i < Count; ++i) {
    const float share = (numbers[i] - knots[bins[i]]) / (knots[bins[i] + 1] - knots[bins[i]]);
    use(first + i, KnotPlace{bins[i], std::min(std::max(share, 0.0F), 1.0F)});
  }
}

}  // namespace detail

/// Calls `use(row, place)` for each number of a column. Needs at least two knots, all different. A
/// number beyond them counts as the nearest one.
template <class Use>
DESCENT_HOST_DEVICE void locate(const std::span<const float> knots, const ConstMatrix column,
                                const Use use) {
  std::size_t row = 0;
  for (; row + located_together <= column.rows; row += located_together) {
    detail::locate_some<located_together>(knots, column, row, use);
  }
  for (; row < column.rows; ++row) {
    detail::locate_some<1>(knots, column, row, use);
  }
}

}  // namespace descent
