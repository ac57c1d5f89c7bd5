#include "descent/model/metrics/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace descent {

void Ranking::add(bool is_true, double probability, double weight) {
  if (weight > 0) {
    (is_true ? trues_ : falses_).emplace_back(probability, weight);
  }
}

Ranking::Curve Ranking::curve() {
  // The false rows are mostly the many, and need no sorting.
  std::ranges::sort(trues_, std::greater());
  Curve curve;
  std::vector<float> levels;
  for (const auto& [score, weight] : trues_) {
    if (levels.empty() || score != levels.back()) {
      levels.push_back(score);
      curve.points.emplace_back();
    }
    curve.points.back().true_positives = curve.trues += weight;
  }
  // For each level, the highest false score between it and the one before.
  std::vector<float> highest(levels.size() + 1);
  for (const auto& [score, weight] : falses_) {
    const std::size_t level =
        std::ranges::lower_bound(levels, score, std::greater()) - levels.begin();
    curve.falses += weight;
    highest[level] = std::max(highest[level], score);
    if (level < levels.size()) {
      curve.points[level].false_positives += weight;
      curve.points[level].ties += score == levels[level] ? weight : 0;
    }
  }
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const double next =
        std::max(highest[level + 1], level + 1 < levels.size() ? levels[level + 1] : 0);
    curve.points[level].threshold = (levels[level] + next) / 2;
    curve.points[level].false_positives += level > 0 ? curve.points[level - 1].false_positives : 0;
  }
  return curve;
}

double Ranking::Curve::roc_auc() const {
  double wins = 0;
  double before = 0;
  for (const Point& point : points) {
    wins += (point.true_positives - std::exchange(before, point.true_positives)) *
            (falses - point.false_positives + point.ties / 2);
  }
  return trues > 0 && falses > 0 ? wins / trues / falses : NAN;
}

double Ranking::Curve::average_precision() const {
  double sum = 0;
  double before = 0;
  for (const Point& point : points) {
    sum += (point.true_positives - std::exchange(before, point.true_positives)) * point.precision();
  }
  return trues > 0 ? sum / trues : NAN;
}

}  // namespace descent
