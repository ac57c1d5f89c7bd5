#pragma once

#include <optional>

#include "descent/train/job.hpp"

namespace descent {

/// The result of a learning-rate range test (Smith, 2017).
struct RateCurve {
  /// Rising by one ratio.
  std::vector<double> rates;
  /// On a fixed sample of the training rows, after a step at each rate.
  std::vector<double> losses;
  /// Empty if no rate lowered the loss.
  std::optional<double> suggested;
};

/// Trains the job's network from its first weights while the rate rises from 1e-6, until the loss
/// blows up. Throws InputError for a rule that finds its rate by itself.
RateCurve find_rate(NetworkJob job);

}  // namespace descent
