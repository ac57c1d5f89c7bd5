#include "descent/report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// Magnitudes are kept within these, so that no step or span overflows or vanishes.
constexpr double largest_plotted = 1e200;
constexpr double smallest_plotted = 1e-200;

/// 1, 2 or 5 times a power of ten, cutting the span into at most seven parts.
double round_step(double span) {
  const double least = span / 7;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

/// All labels of one axis get the same decimals.
std::string linear_label(double value, double step, double magnitude) {
  if (magnitude >= 1e7 || magnitude < 1e-3) {
    return fmt::format("{:.6g}", value);
  }
  const int decimals = static_cast<int>(std::ceil(-std::log10(step) - 1e-9));
  return fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

Axis linear_axis(double low, double high) {
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (magnitude < smallest_plotted) {
    return linear_axis(0, 1);
  }
  if (high - low < magnitude * 1e-4) {
    return linear_axis(low - magnitude / 20, high + magnitude / 20);
  }
  const double step = round_step(high - low);
  const auto first = static_cast<int>(std::floor(low / step));
  const auto last = static_cast<int>(std::ceil(high / step));
  Axis axis{.low = first * step, .high = last * step};
  for (int i = first; i <= last; ++i) {
    axis.ticks.push_back({i * step, linear_label(i * step, step, magnitude)});
  }
  return axis;
}

Axis logarithmic_axis(double low, double high) {
  const double stride = std::max(1.0, std::round(round_step(std::log10(high) - std::log10(low))));
  const auto first = static_cast<int>(std::floor(std::log10(low) / stride));
  const auto last = static_cast<int>(std::ceil(std::log10(high) / stride));
  Axis axis{.low = std::pow(10, first * stride),
            .high = std::pow(10, last * stride),
            .logarithmic = true};
  for (int i = first; i <= last; ++i) {
    const double exponent = i * stride;
    const double value = std::pow(10, exponent);
    const bool is_short = std::abs(exponent) <= 4;
    axis.ticks.push_back(
        {value, is_short ? fmt::format("{:g}", value) : fmt::format("1e{:.0f}", exponent)});
  }
  return axis;
}

}  // namespace

double Axis::fraction(double value) const {
  const auto scaled = [this](double number) { return logarithmic ? std::log(number) : number; };
  return (scaled(std::clamp(value, low, high)) - scaled(low)) / (scaled(high) - scaled(low));
}

Axis counting_axis(std::size_t count) {
  if (count <= 1) {
    return {.low = 0, .high = 2, .ticks = {{1, "1"}}};
  }
  Axis axis{.low = 1, .high = static_cast<double>(count), .ticks = {{1, "1"}}};
  const auto step = static_cast<std::size_t>(std::max(1.0, round_step(axis.high - 1)));
  for (std::size_t tick = std::max<std::size_t>(step, 2); tick <= count; tick += step) {
    axis.ticks.push_back({static_cast<double>(tick), format_count(static_cast<double>(tick))});
  }
  return axis;
}

Axis value_axis(std::span<const double> values) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double lowest_positive = low;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      continue;
    }
    const double plotted = std::clamp(value, -largest_plotted, largest_plotted);
    low = std::min(low, plotted);
    high = std::max(high, plotted);
    if (plotted > 0) {
      lowest_positive = std::min(lowest_positive, std::max(plotted, smallest_plotted));
    }
  }
  if (low > high) {
    return linear_axis(0, 1);
  }
  const bool is_wide = low >= 0 && high >= 100 * lowest_positive;
  return is_wide ? logarithmic_axis(lowest_positive, high) : linear_axis(low, high);
}

}  // namespace descent
