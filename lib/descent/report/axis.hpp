#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace descent {

struct Tick {
  double value = 0;
  std::string label;
};

/// `automatic` is logarithmic if no value is negative and they differ a hundredfold. A `time` is in
/// Unix seconds.
enum class Scale : std::uint8_t { linear, logarithmic, automatic, time };

/// The range of one axis of a chart, and the round values that are marked on it.
struct Axis {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<Tick> ticks{};

  /// 0 at `low` and 1 at `high`; a value beyond an end is put at that end.
  double fraction(double value) const;
};

/// It holds all the finite values, and its ticks cut it into at most about so many parts. It is
/// linear where a logarithmic one would look much the same.
Axis value_axis(std::span<const double> values, Scale scale = Scale::automatic, double parts = 7);

/// Its values are the places of the names.
Axis category_axis(const std::vector<std::string>& names);

/// A date, with the time of day if that is not midnight.
std::string format_time(double seconds);

}  // namespace descent
