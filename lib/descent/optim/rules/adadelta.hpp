#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Adadelta (Zeiler, 2012).
///
///     s = rho * s + (1 - rho) * g^2
///     u = g * sqrt(d + epsilon) / sqrt(s + epsilon)
///     d = rho * d + (1 - rho) * u^2
///     w -= rate * u
struct Adadelta {
  static constexpr std::string_view type = "adadelta";
  double learning_rate = 1;
  double weight_decay = 0;
  double rho = 0.9;
  double epsilon = 1e-6;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
