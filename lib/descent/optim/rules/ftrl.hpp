#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// FTRL-Proximal (McMahan et al., 2013). Each weight is solved for anew, so `l1` gives exact zeros.
///
///     z += g + 2 * l2_shrinkage * w - (sqrt(s + g^2) - sqrt(s)) * w / rate
///     s += g^2
///     w = (clamp(z, -l1, l1) - z) / ((sqrt(s) + beta) / rate + 2 * l2)
struct Ftrl {
  static constexpr std::string_view type = "ftrl";
  double learning_rate = 0.1;
  double weight_decay = 0;
  double initial_accumulator = 0.1;
  double l1 = 0;
  double l2 = 0;
  double l2_shrinkage = 0;
  double beta = 0;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
