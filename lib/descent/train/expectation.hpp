#pragma once

#include <map>
#include <optional>

#include "descent/core/options.hpp"
#include "descent/model/metrics.hpp"

namespace descent {

/// Both ends are allowed.
struct Bounds {
  std::optional<double> min;
  std::optional<double> max;

  void declare(Options& options);
};

/// By the name of one of a summary's metrics.
using Expectations = std::map<std::string, Bounds>;

/// A sentence for each bound that the metrics miss. NaN misses every bound.
std::vector<std::string> missed_expectations(const Expectations& expectations,
                                             const Metrics& metrics);

}  // namespace descent
