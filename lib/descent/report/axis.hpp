#pragma once

#include <span>
#include <string>
#include <vector>

namespace descent {

struct Tick {
  double value = 0;
  std::string label;
};

/// The range of one axis of a plot, and the round numbers that are marked on it.
struct Axis {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<Tick> ticks{};

  /// 0 at `low` and 1 at `high`; a value beyond an end is put at that end.
  double fraction(double value) const;
};

/// From 1 to `count`, with whole ticks.
Axis counting_axis(std::size_t count);

/// Holds all the finite values. Logarithmic if none is negative and they differ a hundredfold.
Axis value_axis(std::span<const double> values);

}  // namespace descent
