#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// SOAP (Vyas et al., 2024): Adam in the eigenbases A and B of Shampoo's two preconditioners. The
/// bases' vectors are rows, and they start as the identity, so the first steps are Adam's.
///
///     m = beta1 * m + (1 - beta1) * G
///     v = beta2 * v + (1 - beta2) * (A G B^T)^2
///     W -= rate * A^T (A M B^T / (sqrt(V) + epsilon)) B
///     L = beta2 * L + (1 - beta2) * G G^T        R likewise, of G^T G
///
/// After every `period` steps, A becomes A L with its rows orthonormalised, and B likewise. A side
/// longer than `max_side` is not rotated, nor is a vector.
struct Soap {
  static constexpr std::string_view type = "soap";
  double learning_rate = 3e-3;
  double weight_decay = 0;
  double beta1 = 0.95;
  double beta2 = 0.95;
  double epsilon = 1e-8;
  std::int64_t period = 10;
  std::int64_t max_side = 1024;

  void declare(Options& options);
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
