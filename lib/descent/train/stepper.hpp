#pragma once

#include "descent/optim/optimizer.hpp"
#include "descent/train/replica.hpp"

namespace descent {

/// Turns a step's rows into one update of the variables.
class Stepper {
 public:
  Stepper(const Plan& plan, const Variables& variables);

  /// Returns the sum of the rows' losses. Throws NonFiniteError, with nothing changed, on
  /// divergence.
  double step(std::span<const std::uint32_t> rows);

  Optimizer& optimizer() { return optimizer_; }
  Team& team() { return replica_.team(); }

 private:
  Replica replica_;
  Optimizer optimizer_;
};

}  // namespace descent
