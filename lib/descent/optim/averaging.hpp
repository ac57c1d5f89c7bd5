#pragma once

#include "descent/core/options.hpp"
#include "descent/optim/slots.hpp"
#include "descent/optim/update.hpp"

// These work around any rule, on every variable that is trained.
namespace descent {

/// A moving average of the weights. A tensor's first update copies it; then
///
///     average = decay * average + (1 - decay) * w
///
/// With `warmup` the decay is at most (1 + n) / (10 + n) after n updates, so the start fades.
struct Averaging {
  double decay = 0.99;
  bool warmup = false;

  void declare(Options& options);
  static std::vector<SlotSpec> slots();
  void record(const Update& update) const;
  /// The average among a tensor's slots; null until one has been recorded.
  static const Tensor* find_in(std::span<const NamedTensor> slots);
};

}  // namespace descent
