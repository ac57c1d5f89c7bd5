#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Adam with Nesterov's momentum (Dozat, 2016). With Adam's m and v, at a tensor's t-th update:
///
///     mu(t) = beta1 * (1 - 0.96^(t * momentum_decay) / 2);  p(t) = mu(1) * ... * mu(t)
///     u = mu(t + 1) * m / (1 - p(t + 1)) + (1 - mu(t)) * g / (1 - p(t))
///     w -= rate * u / (sqrt(v / (1 - beta2^t)) + epsilon)
struct NAdam {
  static constexpr std::string_view type = "nadam";
  double learning_rate = 2e-3;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double momentum_decay = 4e-3;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
