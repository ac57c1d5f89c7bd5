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

Choice choose_on(const Ranking::Curve& curve, const Decision& decision) {
  if (curve.points.empty()) {
    return {.fault = "no held-out row has it"};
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
    Ranking ranking;
    std::size_t trues = 0;
    for (std::size_t row = 0, at = output; row < predictions.rows(); ++row, at += width) {
      if (std::isnan(predictions.labels[at])) {
        continue;
      }
      ranking.add(predictions.labels[at] != 0, probabilities[at], predictions.row_weights[row]);
      trues += predictions.labels[at] != 0 ? 1 : 0;
    }
    const Ranking::Curve curve = ranking.curve();
    const auto [threshold, fault] = choose_on(curve, decision);
    if (constexpr std::size_t few = 20; trues < few && chosen.doubt.empty()) {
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
