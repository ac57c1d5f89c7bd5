#include "descent/calibrate/thresholds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "descent/calibrate/held_out_predictions.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/ranking.hpp"

namespace descent {
namespace {

using Point = Ranking::Point;

double merit_of(const Point& point, const Ranking::Curve& curve, DecisionMetric metric) {
  if (metric == DecisionMetric::f1) {
    return point.true_positives / (point.true_positives + point.false_positives + curve.trues);
  }
  const double cost =
      metric == DecisionMetric::accuracy ? 1 : curve.trues / std::max(curve.falses, 1e-300);
  return point.true_positives - cost * point.false_positives;
}

struct Choice {
  double threshold = 0.5;
  std::string fault{};
};

Choice choose_for_precision(Ranking::Curve curve, double goal) {
  // The very few rows at the top can have any precision by chance.
  const double min_rows = std::min(10.0, curve.trues / 2);
  std::erase_if(curve.points, [&](const Point& point) {
    return point.true_positives + point.false_positives < min_rows;
  });
  const auto reaches = [&](const Point& point) { return point.precision() >= goal; };
  if (const auto last = std::find_if(curve.points.rbegin(), curve.points.rend(), reaches);
      last != curve.points.rend()) {
    return {last->threshold};
  }
  const Point best = std::ranges::max(curve.points, {}, &Point::precision);
  return {best.threshold,
          fmt::format("its best precision on the held-out rows is {:.3f}, below min_precision",
                      best.precision())};
}

struct ScoredLabel {
  bool is_true;
  double probability;
  double weight;
};

double logistic(double logit) { return 1 / (1 + std::exp(-logit)); }

/// A row is worth flagging once its true odds exceed false_positive / false_negative (Elkan, 2001).
/// The threshold with the least cost on the rows themselves would be far noisier. So this fits the
/// true logit as slope * logit + shift (Platt, 1999), and solves that for those odds.
double threshold_for_costs(const std::vector<ScoredLabel>& rows, const DecisionCosts& costs) {
  double slope = 1;
  double shift = 0;
  for (int round = 0; round < 30; ++round) {
    // Newton's method, with a standard normal prior around no change.
    std::array gradient{slope - 1, shift};
    std::array<double, 3> hessian{1, 0, 1};
    for (const auto& [is_true, probability, weight] : rows) {
      const double logit =
          std::clamp(finite_log(probability) - finite_log(1 - probability), -15.0, 15.0);
      const double fitted = logistic(slope * logit + shift);
      const double error = weight * (fitted - (is_true ? 1 : 0));
      const double curvature = weight * fitted * (1 - fitted);
      gradient = {gradient[0] + error * logit, gradient[1] + error};
      hessian = {hessian[0] + curvature * logit * logit, hessian[1] + curvature * logit,
                 hessian[2] + curvature};
    }
    const double determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
    const double by_slope = (hessian[2] * gradient[0] - hessian[1] * gradient[1]) / determinant;
    const double by_shift = (hessian[0] * gradient[1] - hessian[1] * gradient[0]) / determinant;
    const double damping = std::max({1.0, 2 * by_slope / slope, std::abs(by_shift)});
    slope = std::max(slope - by_slope / damping, 1e-3);
    shift -= by_shift / damping;
    if (std::abs(by_slope) + std::abs(by_shift) < 1e-4) {
      break;
    }
  }
  return logistic((std::log(costs.false_positive / costs.false_negative) - shift) / slope);
}

Choice choose_on(const std::vector<ScoredLabel>& rows, const Decision& decision) {
  Ranking ranking;
  for (const auto& [is_true, probability, weight] : rows) {
    ranking.add(is_true, probability, weight);
  }
  const Ranking::Curve curve = ranking.curve();
  if (curve.points.empty()) {
    return {.fault = "no held-out row has it"};
  }
  if (decision.costs) {
    return {threshold_for_costs(rows, *decision.costs)};
  }
  if (decision.min_precision) {
    return choose_for_precision(curve, *decision.min_precision);
  }
  if (decision.min_recall) {
    const double wanted = *decision.min_recall * curve.trues * (1 - 1e-12);
    return {std::ranges::lower_bound(curve.points, wanted, {}, &Point::true_positives)->threshold};
  }
  const auto merit = [&](const Point& point) { return merit_of(point, curve, *decision.maximize); };
  return {std::ranges::max(curve.points, {}, merit).threshold};
}

}  // namespace

Thresholds choose_thresholds(const Decision& decision, const OutputHead& head,
                             const HeldOutPredictions& predictions) {
  Thresholds chosen{std::vector(head.threshold_count(), decision.threshold.value_or(0)), {}};
  if (decision.threshold) {
    return chosen;
  }
  const std::size_t width = predictions.outputs;
  std::vector<double> probabilities = predictions.members.front();
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    head.finish(std::span(probabilities).subspan(row * width, width));
  }
  for (std::size_t i = 0; i < chosen.values.size(); ++i) {
    const std::size_t output = head.task() == Task::multilabel ? i : head.encoding().positive;
    std::vector<ScoredLabel> rows;
    for (std::size_t row = 0, at = output; row < predictions.rows(); ++row, at += width) {
      if (!std::isnan(predictions.labels[at])) {
        rows.push_back(
            {predictions.labels[at] != 0, probabilities[at], predictions.row_weights[row]});
      }
    }
    const auto trues = std::ranges::count(rows, true, &ScoredLabel::is_true);
    const auto [threshold, fault] = choose_on(rows, decision);
    if (constexpr std::ptrdiff_t few = 20; trues < few && chosen.doubt.empty()) {
      chosen.doubt = fmt::format(
          "decision: the threshold for {} rests on only {} held-out rows of it, and may well miss "
          "its goal on new ones",
          quote(head.names()[output]), trues);
    }
    chosen.values[i] = threshold;
    if (!fault.empty() && chosen.fault.empty()) {
      chosen.fault = fmt::format(
          "decision: no threshold will do for {}, as {}. The model is kept, and decides that at "
          "{:.3g}; change `decision` and go on with --resume",
          quote(head.names()[output]), fault, threshold);
    }
  }
  return chosen;
}

}  // namespace descent
