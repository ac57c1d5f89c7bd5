#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Adagrad (Duchi et al., 2011).
///
///     s += g^2
///     w -= rate * g / (sqrt(s) + epsilon)        with epsilon_in_sqrt: sqrt(s + epsilon)
struct Adagrad {
  static constexpr std::string_view type = "adagrad";
  double learning_rate = 1e-2;
  double weight_decay = 0;
  double epsilon = 1e-10;
  double initial_accumulator = 0;
  bool epsilon_in_sqrt = false;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
