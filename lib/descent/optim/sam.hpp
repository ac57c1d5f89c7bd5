#pragma once

#include "descent/core/options.hpp"

namespace descent {

/// Sharpness-aware minimization (Foret et al., 2021), around any rule: the update takes the loss's
/// gradient at w + rho * g / norm(g), with one norm over all trained tensors.
struct Sam {
  double rho = 0.05;

  void declare(Options& options) {
    options.add("rho", rho, "How far uphill the gradient is taken.").at_least(0);
  }
};

}  // namespace descent
