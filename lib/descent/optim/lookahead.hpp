#pragma once

#include "descent/core/options.hpp"
#include "descent/optim/slots.hpp"
#include "descent/optim/update.hpp"

// Lookahead works with any rule, and applies to every variable that is trained.
namespace descent {

/// Lookahead (Zhang et al., 2019), around any rule. After every `period` updates of a tensor:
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

}  // namespace descent
