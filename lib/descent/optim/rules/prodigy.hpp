#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Prodigy (Mishchenko and Defazio, 2024), as in Optax. It is Adam with a learning rate d that it
/// estimates from how far all its tensors have moved from their initial values w0. With b =
/// sqrt(beta2) and r = d * rate * Adam's bias corrections:
///
///     m, v = the moving averages of d * g and its square
///     s = b * s + r * (d / d0) * g          n = b * n + r * (d / d0) * <g, w0 - w>
///     d = max(d, coefficient * n / sum(abs(s)))
///     w -= r * (m / (sqrt(v) + d * epsilon) + decay * w)
struct Prodigy {
  static constexpr std::string_view type = "prodigy";
  double learning_rate = 1;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double initial_estimate = 1e-6;
  double coefficient = 1;
  bool safeguard_warmup = false;

  void declare(Options& options);
  static Reach reach() { return Reach::tensors; }
  std::vector<SlotSpec> slots() const;
  void update(std::span<const Update> updates) const;
};

}  // namespace descent
