#pragma once

#include "descent/core/options.hpp"
#include "descent/optim/slots.hpp"
#include "descent/optim/update.hpp"

// Averaging works with any rule, and applies to every variable that is trained.
namespace descent {

/// An exponential moving average of the weights. A tensor's first update copies the tensor into its
/// average. Each later update computes
///
///     average = decay * average + (1 - decay) * w
///
/// With `warmup`, the decay after n updates is at most (1 + n) / (10 + n), so that the earliest
/// weights fade quickly.
struct Averaging {
  double decay = 0.99;
  bool warmup = false;

  void declare(Options& options);
  static std::vector<SlotSpec> slots();
  void record(const Update& update) const;
  /// Finds the average among a tensor's slots. Returns null until an average has been recorded.
  static const Tensor* find_in(std::span<const NamedTensor> slots);
};

}  // namespace descent
