#pragma once

#include <map>
#include <optional>

#include "descent/core/options.hpp"
#include "descent/model/metrics/metrics.hpp"

namespace descent {

/// Both ends are allowed.
struct Bounds {
  std::optional<double> min;
  std::optional<double> max;

  void declare(Options& options);
};

/// By the name of one of a summary's metrics.
using Expectations = std::map<std::string, Bounds>;

/// By metric, its `value`, `min`, `max`, and whether it `met` them. NaN misses every bound.
Value check_expectations(const Expectations& expectations, const Metrics& metrics);

/// A sentence for each of those checks that was not met.
std::vector<std::string> missed_expectations(const Value& checks);

}  // namespace descent
