#include "descent/features/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "descent/core/knots.hpp"
#include "descent/features/saved_value.hpp"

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

/// For the tail above the median.
void straighten_upper_tail(NormalScores& map) {
  constexpr double quartile = 0.674;
  const std::vector<float> normal = map.scores;
  const std::size_t last = normal.size() - 1;
  const std::size_t middle =
      std::min<std::size_t>(std::ranges::upper_bound(normal, 0) - normal.begin(), last);
  const std::size_t base = std::max<std::size_t>(middle, 1) - 1;
  const auto slope = [&](std::size_t from, std::size_t to) {
    return (double{map.scores[to]} - map.scores[from]) / (double{map.knots[to]} - map.knots[from]);
  };
  for (std::size_t knot = base + 1; knot < last; ++knot) {
    const double rise = normal[knot + 1] - normal[knot];
    const double straight = slope(base, knot) * (double{map.knots[knot + 1]} - map.knots[knot]);
    map.scores[knot + 1] = static_cast<float>(
        map.scores[knot] + (normal[knot + 1] > quartile ? std::min(rise, straight) : rise));
  }
  // Twice as far as the median is from the end, at the slope of the tail's outer half.
  const double reach = 2 * (double{map.knots[last]} - map.knots[base]);
  const auto end = static_cast<float>(map.knots[last] + reach);
  if (std::isfinite(2 * end) && end > map.knots[last]) {
    map.scores.push_back(
        static_cast<float>(map.scores[last] + reach * slope((base + last) / 2, last)));
    map.knots.push_back(end);
  }
}

void mirror(NormalScores& map) {
  for (std::vector<float>* numbers : {&map.knots, &map.scores}) {
    std::ranges::reverse(*numbers);
    std::ranges::transform(*numbers, numbers->begin(), std::negate());
  }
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

void NormalScores::straighten_tails() {
  for (int tail = 0; tail < 2 && !knots.empty(); ++tail) {
    straighten_upper_tail(*this);
    mirror(*this);
  }
}

void NormalScores::apply(Matrix column) const {
  locate(knots, column, [column, ends = scores.data()](std::size_t row, KnotPlace place) {
    column(row, 0) = ends[place.bin] + place.share * (ends[place.bin + 1] - ends[place.bin]);
  });
}

void NormalScores::append_to(std::vector<float>& floats) const {
  floats.insert(floats.end(), knots.begin(), knots.end());
  floats.insert(floats.end(), scores.begin(), scores.end());
}

NormalScores NormalScores::take_from(std::span<const float>& quantiles, std::int64_t count) {
  require_saved(count >= 0 && count <= std::ssize(quantiles) / 2, "it lacks quantiles");
  const auto own = quantiles.first(2 * count);
  quantiles = quantiles.subspan(own.size());
  NormalScores map{{own.begin(), own.begin() + count}, {own.begin() + count, own.end()}};
  const bool rises = std::ranges::adjacent_find(map.knots, std::greater_equal()) == map.knots.end();
  require_saved(rises && map.knots.size() != 1 &&
                    std::ranges::all_of(own, [](float x) { return std::isfinite(x); }),
                "its quantiles must be finite and rise");
  return map;
}

}  // namespace descent
