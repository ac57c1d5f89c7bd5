#pragma once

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
  double amount = 0;
  bool is_percent = false;
};

template <>
struct Codec<Tolerance> {
  static void read(const Value& value, Tolerance& target, const Place& place);
  static Value write(const Tolerance& source);
  static Value schema(const Tolerance& fallback);
};

/// Both ends are allowed.
struct Bounds {
  std::optional<double> min;
  std::optional<double> max;
  std::optional<std::filesystem::path> baseline;
  std::optional<Tolerance> within;
  /// No setting: the baseline's value, once it has been read.
  std::optional<double> baseline_value;

  void declare(Options& options);
};

/// By the name of one of a summary's metrics.
using Expectations = std::map<std::string, Bounds>;

/// By metric, its `value`, `min`, `max`, any `baseline`, and whether it `met` them. NaN misses
/// every bound. A baseline that has been read narrows the bounds.
Value check_expectations(const Expectations& expectations, const Metrics& metrics);

/// What one of those checks expected and got, as a sentence.
std::string describe_check(const std::string& metric, const Value& check);

/// A sentence for each check that was not met.
std::vector<std::string> missed_expectations(const Value& checks);

/// Why no model could meet the bounds; empty if one could.
std::string why_impossible(const std::string& metric, const Bounds& bounds);

}  // namespace descent
