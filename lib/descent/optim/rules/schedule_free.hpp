#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Schedule-free AdamW (Defazio et al., 2024). It updates a sequence `z` and keeps an average of
/// it. The gradients are taken at a point w between the two. Evaluate the model at the average: see
/// Optimizer::swap_averages. V is Adam's v after bias correction.
///
///     z -= rate * (g / (sqrt(V) + epsilon) + decay * w)
///     c = r^2 / (the sum of r^2 over all updates), where r is the highest rate up to an update
///     average += c * (z - average)
///     w = beta1 * average + (1 - beta1) * z
struct ScheduleFreeAdamW {
  static constexpr std::string_view type = "schedule_free_adamw";
  double learning_rate = 2.5e-3;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;

  void declare(Options& options);
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
