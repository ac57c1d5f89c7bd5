#include "descent/report/axis.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "descent/core/text.hpp"
#include "descent/io/cells/date.hpp"

namespace descent {
namespace {

/// Magnitudes are kept within these, so that no step or span overflows or vanishes.
constexpr double largest_plotted = 1e200;
constexpr double smallest_plotted = 1e-200;
/// The share of an axis that lies beyond its values at each end.
constexpr double axis_margin = 0.03;

/// The smallest of 1, 2 and 5 times a power of ten that is at least so large.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

std::vector<double> multiples_between(double low, double high, double step) {
  std::vector<double> multiples;
  const auto last = static_cast<std::int64_t>(std::floor(high / step));
  for (auto i = static_cast<std::int64_t>(std::ceil(low / step)); i <= last; ++i) {
    multiples.push_back(static_cast<double>(i) * step);
  }
  return multiples;
}

/// All labels of one axis get the same decimals.
std::string linear_label(double value, double step, double magnitude) {
  if (magnitude >= 1e7 || magnitude < 1e-3) {
    return fmt::format("{:.6g}", value);
  }
  const int decimals = static_cast<int>(std::ceil(-std::log10(step) - 1e-9));
  return step >= 1000 && value > 0 ? format_count(value)
                                   : fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

Axis linear_axis(double low, double high, double parts, double least_step) {
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (magnitude < smallest_plotted) {
    return linear_axis(-1, 1, parts, least_step);
  }
  if (high - low < magnitude * 1e-6) {
    return linear_axis(low - magnitude / 20, high + magnitude / 20, parts, least_step);
  }
  Axis axis{low - axis_margin * (high - low), high + axis_margin * (high - low)};
  const double step = std::max(round_step((high - low) / parts), least_step);
  for (const double value : multiples_between(axis.low, axis.high, step)) {
    axis.ticks.push_back({value, linear_label(value, step, magnitude)});
  }
  return axis;
}

Axis logarithmic_axis(double low, double high, double parts) {
  const double decades = std::log10(high) - std::log10(low);
  const double margin = std::pow(10, axis_margin * decades);
  Axis axis{low / margin, high * margin, true};
  const double stride = std::max(1.0, round_step(decades / parts));
  const std::vector<double> factors =
      decades < parts / 3 ? std::vector<double>{1, 2, 5} : std::vector<double>{1};
  for (const double exponent :
       multiples_between(std::log10(axis.low) - 1, std::log10(axis.high), stride)) {
    for (const double factor : factors) {
      if (const double value = factor * std::pow(10, exponent);
          value >= axis.low && value <= axis.high) {
        axis.ticks.push_back({value, std::abs(exponent) <= 4
                                         ? fmt::format("{:g}", value)
                                         : fmt::format("{}e{:.0f}", factor, exponent)});
      }
    }
  }
  return axis;
}

double start_of_month(double months_from_1970) {
  using std::chrono::January;
  const auto month =
      std::chrono::year(1970) / January + std::chrono::months(static_cast<int>(months_from_1970));
  return static_cast<double>(std::chrono::sys_days(month / 1).time_since_epoch().count()) *
         seconds_per_day;
}

Axis time_axis(double low, double high, double parts) {
  constexpr double month = 30.436875 * seconds_per_day;
  const double margin = std::max(axis_margin * (high - low), 1.0);
  Axis axis{low - margin, high + margin};
  const double least = (axis.high - axis.low) / parts;
  const auto first_above = [](std::initializer_list<double> steps, double wanted, double unit) {
    const auto* step = std::ranges::lower_bound(steps, wanted);
    return step != steps.end() ? *step : unit * round_step(wanted / unit);
  };
  if (least > month / 2) {
    const double step = first_above({1, 2, 3, 6}, least / month, 12);
    for (const double count : multiples_between(low / month - 1, high / month + 1, step)) {
      if (const double time = start_of_month(count); time >= axis.low && time <= axis.high) {
        axis.ticks.push_back({time, format_time(time).substr(0, step < 12 ? 7 : 4)});
      }
    }
    return axis;
  }
  const double step =
      first_above({60, 300, 900, 3600, 10'800, 21'600, 43'200}, least, seconds_per_day);
  for (const double time : multiples_between(axis.low, axis.high, step)) {
    const std::string text = format_time(time);
    axis.ticks.push_back({time, text.size() > 10 ? text.substr(11) : text});
  }
  return axis;
}

}  // namespace

double Axis::fraction(double value) const {
  const auto scaled = [this](double number) { return logarithmic ? std::log(number) : number; };
  return (scaled(std::clamp(value, low, high)) - scaled(low)) / (scaled(high) - scaled(low));
}

Axis value_axis(std::span<const double> values, Scale scale, double parts) {
  double low = HUGE_VAL;
  double high = -low;
  double lowest_positive = low;
  bool are_whole = true;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      continue;
    }
    const double plotted = std::clamp(value, -largest_plotted, largest_plotted);
    low = std::min(low, plotted);
    high = std::max(high, plotted);
    are_whole = are_whole && plotted == std::floor(plotted);
    if (plotted > 0) {
      lowest_positive = std::min(lowest_positive, std::max(plotted, smallest_plotted));
    }
  }
  if (low > high) {
    return linear_axis(0, 1, parts, 0);
  }
  if (scale == Scale::time) {
    return time_axis(low, high, parts);
  }
  const bool is_logarithmic = scale != Scale::linear && low >= 0 &&
                              high >= (scale == Scale::automatic ? 100 : 3) * lowest_positive;
  return is_logarithmic ? logarithmic_axis(lowest_positive, high, parts)
                        : linear_axis(low, high, parts, are_whole ? 1 : 0);
}

Axis category_axis(const std::vector<std::string>& names) {
  Axis axis{-0.5, static_cast<double>(names.size()) - 0.5};
  for (const std::string& name : names) {
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), name});
  }
  return axis;
}

std::string format_time(double seconds) {
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(std::floor(seconds)));
  return time.tm_hour == 0 && time.tm_min == 0 ? fmt::format("{:%F}", time)
                                               : fmt::format("{:%F %R}", time);
}

}  // namespace descent
