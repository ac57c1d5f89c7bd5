#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// RMSProp (Tieleman and Hinton, 2012), centered or not (Graves, 2013).
///
///     s = rho * s + (1 - rho) * g^2
///     a = rho * a + (1 - rho) * g                if centered; else a = 0
///     u = g / (sqrt(s - a^2) + epsilon)          with epsilon_in_sqrt: sqrt(s - a^2 + epsilon)
///     v = momentum * v + u                       with lr_in_momentum: v = momentum * v + rate * u
///     w -= rate * v                              with lr_in_momentum: w -= v
struct RmsProp {
  static constexpr std::string_view type = "rmsprop";
  double learning_rate = 1e-2;
  double weight_decay = 0;
  double rho = 0.99;
  double epsilon = 1e-8;
  double momentum = 0;
  bool centered = false;
  double initial_accumulator = 0;
  bool epsilon_in_sqrt = false;
  bool lr_in_momentum = false;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
