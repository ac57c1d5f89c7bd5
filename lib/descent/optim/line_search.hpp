#pragma once

#include <functional>
#include <vector>

namespace descent::detail {

/// A loss and its gradient, `length` along a direction.
struct LinePoint {
  double length = 0;
  double loss = 0;
  /// The gradient times the direction.
  double slope = 0;
  std::vector<float> gradient{};
};

/// A point that meets the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6),
/// with PyTorch's constants and safeguards. If 25 tries find none, or the lengths left differ by
/// less than `min_change`, it is the lowest that was seen, which may be `start`.
LinePoint strong_wolfe_search(const std::function<LinePoint(double length)>& evaluate,
                              const LinePoint& start, double first_length, double min_change);

}  // namespace descent::detail
