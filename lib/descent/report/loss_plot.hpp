#pragma once

#include <string>
#include <vector>

namespace descent {

/// A loss for each epoch; index 0 is epoch 1.
struct LossCurves {
  std::string title;
  std::vector<double> train;
  /// May be empty.
  std::vector<double> validation;
  /// From 1; 0 for none.
  std::size_t best_epoch = 0;
};

/// A self-contained SVG image. A loss that is not finite leaves a gap in its curve.
std::string loss_svg(const LossCurves& curves);

}  // namespace descent
