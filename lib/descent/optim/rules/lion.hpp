#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Lion (Chen et al., 2023).
///
///     w -= rate * sign(beta1 * m + (1 - beta1) * g)
///     m = beta2 * m + (1 - beta2) * g
struct Lion {
  static constexpr std::string_view type = "lion";
  double learning_rate = 1e-4;
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.99;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
