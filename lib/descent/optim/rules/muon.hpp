#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Muon (Jordan et al., 2024), as in PyTorch but in float instead of bfloat16. A vector is one row.
///
///     m = momentum * m + (1 - momentum) * g
///     X = momentum * m + (1 - momentum) * g      without nesterov: X = m
///     X /= max(|X|, epsilon);  ns_steps times: X = a X + (b X X^T + c (X X^T)^2) X
///     w -= rate * scale * X
///
/// That takes X's singular values to about 1. The scale is sqrt(max(1, rows / columns)), or with
/// match_adamw 0.2 * sqrt(max(rows, columns)).
struct Muon {
  static constexpr std::string_view type = "muon";
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double momentum = 0.95;
  bool nesterov = true;
  double epsilon = 1e-7;
  std::int64_t ns_steps = 5;
  bool match_adamw = false;

  void declare(Options& options);
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
