#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/model/metrics/metrics.hpp"

namespace descent {

/// How much worse than a baseline a metric may be: `0.01` in its own units, or `2%` of the
/// baseline.
struct Tolerance {
  Tolerance(double absolute = 0) : amount(absolute) {}

  /// The amount that is tolerated around this value.
  double around(double value) const { return is_percent ? amount * std::abs(value) / 100 : amount; }

  double amount;
  bool is_percent = false;
};

template <>
struct Codec<Tolerance> {
  static void read(const Value& value, Tolerance& target, const Place& place);
  static Value write(const Tolerance& source);
  static Value schema(const Tolerance& fallback);
};

/// The range in which a metric is expected to lie. It includes both ends.
struct Bounds {
  std::optional<double> min;
  std::optional<double> max;
  std::optional<std::filesystem::path> baseline;
  std::optional<Tolerance> within;
  /// The metric's value in the baseline, once that has been read. This is not a config key.
  std::optional<double> baseline_value;

  void declare(Options& options);
};

/// The bounds for each metric, by its name in a run's summary.
using Expectations = std::map<std::string, Bounds>;

/// Returns a map from each metric to its check. A check has the metric's `value`, `min`, `max`, any
/// `baseline`, and whether the bounds were `met`. NaN misses every bound. A baseline that has been
/// read narrows the bounds.
Value check_expectations(const Expectations& expectations, const Metrics& metrics);

/// Says in a sentence what one check of `check_expectations` expected, and what it got.
std::string describe_check(const std::string& metric, const Value& check);

/// A sentence for each check that was not met.
std::vector<std::string> missed_expectations(const Value& checks);

/// Explains why no model could meet the bounds. Returns an empty string if some model could.
std::string why_impossible(const std::string& metric, const Bounds& bounds);

}  // namespace descent
