#pragma once

#include <string>

#include "descent/nn/architecture.hpp"
#include "descent/nn/loss.hpp"

namespace descent {

struct GradientCheck {
  /// The largest gap between a gradient and its finite difference, over 1 plus the gradient's size.
  /// Right gradients give less than 0.01, and wrong ones mostly far more.
  double largest_error = 0;
  /// Where that is, such as "gated2.weight[7]".
  std::string element;
};

/// Compares a network's gradients with finite differences, on a few random rows and with random
/// weights. It tests a loss or a layer of your own. Keep the network small, as each weight takes
/// two passes.
GradientCheck check_gradients(const Architecture& architecture, const Loss& loss);

}  // namespace descent
