#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// AdEMAMix (Pagliardini et al., 2024): Adam, with a second, slow average of the gradient. M and V
/// are Adam's m and v after bias correction.
///
///     slow = beta3 * slow + (1 - beta3) * g
///     w -= rate * (M + alpha * slow) / (sqrt(V) + epsilon)
struct AdEMAMix {
  static constexpr std::string_view type = "ademamix";
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double beta3 = 0.9999;
  double alpha = 5;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
