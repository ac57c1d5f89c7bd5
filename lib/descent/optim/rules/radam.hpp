#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Rectified Adam (Liu et al., 2020). With Adam's m and v, at a tensor's t-th update:
///
///     L = 2 / (1 - beta2) - 1;  l = L - 2 * t * beta2^t / (1 - beta2^t)
///     r = sqrt((l - 4) * (l - 2) * L / ((L - 4) * (L - 2) * l))
///     w -= rate * m / (1 - beta1^t) * r * sqrt(1 - beta2^t) / (sqrt(v) + epsilon)     if l > 5
///     w -= rate * m / (1 - beta1^t)                                                   until then
struct RAdam {
  static constexpr std::string_view type = "radam";
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
