#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// LAMB (You et al., 2020). With Adam's corrected m and v, for each tensor:
///
///     u = m / (sqrt(v) + epsilon) + weight_decay * w
///     w -= rate * u * |w| / |u|                  the ratio is 1 if either norm is 0
struct Lamb {
  static constexpr std::string_view type = "lamb";
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-6;

  void declare(Options& options);
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
