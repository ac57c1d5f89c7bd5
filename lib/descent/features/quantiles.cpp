#include "descent/features/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "descent/core/knots.hpp"

namespace descent {
namespace {

double normal_share_below(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

/// Newton's method from 0 cannot overshoot, since the curve flattens away from there.
double normal_score_of(double share) {
  double score = 0;
  for (double step = 1; std::abs(step) > 1e-8; score += step) {
    const double density = std::exp(-score * score / 2) / std::sqrt(2 * std::numbers::pi);
    step = (share - normal_share_below(score)) / density;
  }
  return score;
}

}  // namespace

double quantile_of(std::span<const float> sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp<double>(sorted[below], sorted[above], place - std::floor(place));
}

NormalScores NormalScores::fit(std::span<const float> sorted) {
  if (sorted.empty()) {
    return {};
  }
  // Knots at even scores crowd into the tails, where even ranks would leave one wide bin.
  constexpr int steps_per_unit = 8;
  constexpr int max_steps = 5 * steps_per_unit;
  const auto count = static_cast<double>(sorted.size());
  NormalScores map;
  for (int step = -max_steps; step <= max_steps; ++step) {
    const double share = normal_share_below(static_cast<double>(step) / steps_per_unit);
    const float knot = sorted[static_cast<std::size_t>(share * count)];
    if (map.knots.empty() || knot - map.knots.back() >= min_knot_distance) {
      const auto [first, end] = std::ranges::equal_range(sorted, knot);
      const auto rank = static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2;
      map.knots.push_back(knot);
      map.scores.push_back(static_cast<float>(normal_score_of(rank / count)));
    }
  }
  return map.knots.size() > 1 ? map : NormalScores();
}

float NormalScores::operator()(float number) const {
  const auto [bin, share] = locate(knots, number);
  return scores[bin] + share * (scores[bin + 1] - scores[bin]);
}

}  // namespace descent
