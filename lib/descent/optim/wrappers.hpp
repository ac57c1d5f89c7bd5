#pragma once

#include "descent/core/options.hpp"
#include "descent/optim/slots.hpp"
#include "descent/optim/update.hpp"

// These work around any rule, on every variable that is trained.
namespace descent {

/// Lookahead (Zhang et al., 2019). After every `period` updates of a tensor:
///
///     slow += alpha * (w - slow);  w = slow
struct Lookahead {
  std::int64_t period = 5;
  double alpha = 0.5;

  void declare(Options& options);
  static std::vector<SlotSpec> slots();
  static void before_rule(const Update& update);
  void after_rule(const Update& update) const;
};

/// A moving average of the weights. A tensor's first update copies it; then
///
///     average = decay * average + (1 - decay) * w
///
/// With `warmup` the decay is at most (1 + n) / (10 + n) after n updates, so the start fades
/// quickly.
struct Averaging {
  double decay = 0.99;
  bool warmup = false;

  void declare(Options& options);
  static std::vector<SlotSpec> slots();
  void record(const Update& update) const;
};

}  // namespace descent
