#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Schedule-free AdamW (Defazio et al., 2024). It steps `z`, averages that, and takes its gradients
/// at a point between the two. The average is what to evaluate: see Optimizer::swap_averages.
///
///     z -= rate * (g / (sqrt(V) + epsilon) + decay * w)
///     average += c * (z - average), where c is the highest rate's square over the sum of those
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
