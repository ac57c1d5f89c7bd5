#pragma once

#include <string>

#include "descent/nn/architecture.hpp"
#include "descent/nn/loss.hpp"

namespace descent {

struct GradientCheck {
  /// The largest gap between an element's gradient and its finite differences, divided by 1 +
  /// |gradient|. Correct gradients give less than 0.01, and wrong ones usually give far more.
  double largest_error = 0;
  /// The element with the largest error, such as "gated2.weight[7]".
  std::string element;
};

/// Compares a network's gradients with finite differences, on a few random rows and with random
/// weights. Use it to test a loss or a layer of your own. Keep the network small, as each element
/// of each weight takes two passes.
GradientCheck check_gradients(const Architecture& architecture, const Loss& loss);

}  // namespace descent
