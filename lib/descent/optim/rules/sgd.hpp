#pragma once

#include <array>

#include "descent/optim/rule.hpp"

namespace descent {

/// `momentum` and `nesterov` are `sgd` with other defaults.
enum class SgdDefaults : std::uint8_t { plain, momentum, nesterov };

/// Gradient descent, with momentum (Polyak, 1964) and its Nesterov form (Sutskever et al., 2013).
///
///                                              with lr_in_momentum
///     v = momentum * v + g                     v = momentum * v + rate * g
///     w -= rate * v                            w -= v
///     w -= rate * (g + momentum * v)           w -= rate * g + momentum * v       with nesterov
template <SgdDefaults Defaults>
struct BasicSgd {
  static constexpr std::string_view type =
      std::array{"sgd", "momentum", "nesterov"}[static_cast<std::size_t>(Defaults)];
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double momentum = Defaults == SgdDefaults::plain ? 0 : 0.9;
  bool nesterov = Defaults == SgdDefaults::nesterov;
  bool lr_in_momentum = false;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

using Sgd = BasicSgd<SgdDefaults::plain>;
using Momentum = BasicSgd<SgdDefaults::momentum>;
using Nesterov = BasicSgd<SgdDefaults::nesterov>;

}  // namespace descent
