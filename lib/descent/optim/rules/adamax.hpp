#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// AdaMax (Kingma and Ba, 2015). At a tensor's t-th update:
///
///     m = beta1 * m + (1 - beta1) * g
///     u = max(beta2 * u, |g| + epsilon)
///     w -= rate * m / (1 - beta1^t) / u
///
/// With epsilon_outside, epsilon is added to the divisor and not kept in u.
struct Adamax {
  static constexpr std::string_view type = "adamax";
  double learning_rate = 2e-3;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  bool epsilon_outside = false;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
