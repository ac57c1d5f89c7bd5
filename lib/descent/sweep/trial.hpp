#pragma once

#include <limits>

#include "descent/core/options.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/sweep/tpe.hpp"

namespace descent {

/// `paused` is a trial that has reached a rung of halving and waits for the verdict.
enum class TrialStatus : std::uint8_t { completed, pruned, diverged, failed, paused, waiting };
std::vector<std::string> choice_names(TrialStatus);

/// How a trial stands, over all its repeats.
struct TrialResult {
  TrialStatus status = TrialStatus::waiting;
  /// The means over the repeats.
  Metrics metrics{};
  /// The standard deviation of the sweep's metric; NaN without repeats.
  double spread = std::numeric_limits<double>::quiet_NaN();
  std::int64_t epochs = 0;
  std::string message{};

  bool is_sound() const {
    return status != TrialStatus::waiting && status != TrialStatus::diverged &&
           status != TrialStatus::failed;
  }
  bool is_final() const { return status != TrialStatus::waiting && status != TrialStatus::paused; }

  Value to_value() const;
  static TrialResult from_value(const Value& value);
};

struct Trial {
  /// From 1.
  std::size_t number = 0;
  Point point{};
  /// A map from each swept key to its value.
  Value settings{};
  TrialResult result{};

  /// Lower is better; infinite without a result.
  double badness(const std::string& metric) const;
};

/// Those that ran to their end first, then those that were pruned later; each by the metric, and
/// then by number. Waiting trials are left out.
std::vector<const Trial*> ranked(const std::vector<Trial>& trials, const std::string& metric);

}  // namespace descent
