#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Gradient descent, with momentum (Polyak, 1964) in Nesterov's form or not (Sutskever et al.,
/// 2013).
///
///     v = momentum * v + g            with lr_in_momentum:  v = momentum * v + rate * g
///     w -= rate * v                                         w -= v
///     Nesterov: w -= rate * (g + momentum * v)              w -= rate * g + momentum * v
struct Sgd {
  static constexpr std::string_view type = "sgd";
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double momentum = 0;
  bool nesterov = false;
  bool lr_in_momentum = false;

  void declare(Options& options);
  static Reach reach() { return Reach::row; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
