#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Adam (Kingma and Ba, 2015), and AMSGrad (Reddi et al., 2018). At a tensor's t-th update:
///
///     m = beta1 * m + (1 - beta1) * g
///     v = beta2 * v + (1 - beta2) * g^2        with amsgrad, the largest v so far is used below
///     w -= rate * m / (1 - beta1^t) / (sqrt(v / (1 - beta2^t)) + epsilon)
///
/// With epsilon_hat the divisor is (sqrt(v) + epsilon) / sqrt(1 - beta2^t). Weight decay is
/// decoupled in every rule, so AdamW (Loshchilov and Hutter, 2019) differs from Adam only in its
/// default `weight_decay`.
template <bool NamedAdamW>
struct BasicAdam {
  static constexpr std::string_view type = NamedAdamW ? "adamw" : "adam";
  double learning_rate = 1e-3;
  double weight_decay = NamedAdamW ? 0.01 : 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  bool amsgrad = false;
  bool epsilon_hat = false;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

using Adam = BasicAdam<false>;
using AdamW = BasicAdam<true>;

}  // namespace descent
