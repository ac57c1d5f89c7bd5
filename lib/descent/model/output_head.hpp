#pragma once

#include "descent/core/options.hpp"

namespace descent {

/// What was fitted on held-out rows to turn the members' mean into the model's answer.
struct OutputHead {
  /// Divides the logits.
  double temperature = 1;

  void declare(Options& options) {
    options.add("temperature", temperature, "Divides the logits.").above(0);
  }
};

}  // namespace descent
