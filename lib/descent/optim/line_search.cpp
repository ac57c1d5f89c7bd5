#include "descent/optim/line_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace descent::detail {
namespace {

/// The slope of the chord between two points. Over a short range, the losses' rounding to float32
/// would decide the cubic's shape. Where they cannot tell it from a parabola, it is taken to be
/// one.
double mean_slope(const LinePoint& a, const LinePoint& b) {
  const double range = a.length - b.length;
  const double of_losses = (a.loss - b.loss) / range;
  const double of_parabola = (a.slope + b.slope) / 2;
  const double rounding = std::numeric_limits<float>::epsilon() * std::abs(a.loss / range);
  return std::abs(of_losses - of_parabola) < rounding ? of_parabola : of_losses;
}

/// Where the cubic through both points' losses and slopes is lowest; the middle if it has no
/// minimum, or a loss is not finite.
double cubic_minimum(const LinePoint& a, const LinePoint& b, double low, double high) {
  const double mixed = a.slope + b.slope - 3 * mean_slope(a, b);
  const double root =
      std::copysign(std::sqrt(mixed * mixed - a.slope * b.slope), b.length - a.length);
  const double lowest =
      b.length - (b.length - a.length) * (b.slope + root - mixed) / (b.slope - a.slope + 2 * root);
  return std::isnan(lowest) ? (low + high) / 2 : std::clamp(lowest, low, high);
}

class WolfeSearch {
 public:
  WolfeSearch(const std::function<LinePoint(double)>& evaluate, const LinePoint& start,
              double min_change)
      : evaluate_(evaluate), start_(start), min_change_(min_change) {}

  /// Lengthens the step until an acceptable one is found or enclosed.
  LinePoint bracket(double length) {
    LinePoint previous = start_;
    LinePoint point = evaluate_(length);
    for (; tries_ < max_tries; ++tries_) {
      if (!falls_enough(point) || (tries_ > 1 && point.loss >= previous.loss)) {
        return zoom(std::move(previous), std::move(point));
      }
      if (is_flat(point)) {
        break;
      }
      if (point.slope >= 0) {
        return zoom(std::move(previous), std::move(point));
      }
      const double shortest = point.length + 0.01 * (point.length - previous.length);
      length = cubic_minimum(previous, point, shortest, 10 * point.length);
      previous = std::exchange(point, evaluate_(length));
    }
    return falls_enough(point) ? point : previous;
  }

 private:
  static constexpr int max_tries = 25;

  bool falls_enough(const LinePoint& point) const {
    return point.loss <= start_.loss + 1e-4 * point.length * start_.slope &&
           std::isfinite(point.slope);
  }
  bool is_flat(const LinePoint& point) const {
    return std::abs(point.slope) <= -0.9 * start_.slope;
  }

  /// Narrows the range between two points, of which `best` keeps the lower loss.
  LinePoint zoom(LinePoint best, LinePoint other) {
    for (; tries_ < max_tries && std::abs(other.length - best.length) >= min_change_; ++tries_) {
      if (other.loss < best.loss && std::isfinite(other.slope)) {
        std::swap(best, other);
      }
      LinePoint point = evaluate_(length_between(best, other));
      if (!falls_enough(point) || point.loss >= best.loss) {
        other = std::move(point);
        continue;
      }
      if (is_flat(point)) {
        return point;
      }
      if (point.slope * (other.length - best.length) >= 0) {
        other = std::move(best);
      }
      best = std::move(point);
    }
    return other.loss < best.loss && std::isfinite(other.slope) ? other : best;
  }

  /// A try may lie in the outer tenth of the range, but not twice in a row.
  double length_between(const LinePoint& a, const LinePoint& b) {
    const auto [low, high] = std::minmax(a.length, b.length);
    const double length = cubic_minimum(a, b, low, high);
    const double margin = (high - low) / 10;
    const double inside = std::clamp(length, low + margin, high - margin);
    was_near_end_ = inside != length && !was_near_end_ && low < length && length < high;
    return was_near_end_ ? length : inside;
  }

  const std::function<LinePoint(double)>& evaluate_;
  const LinePoint& start_;
  double min_change_;
  int tries_ = 0;
  bool was_near_end_ = false;
};

}  // namespace

LinePoint strong_wolfe_search(const std::function<LinePoint(double length)>& evaluate,
                              const LinePoint& start, double first_length, double min_change) {
  return WolfeSearch(evaluate, start, min_change).bracket(first_length);
}

}  // namespace descent::detail
