#pragma once

#include <span>

#include "descent/core/tensor.hpp"
#include "descent/optim/clock.hpp"

namespace descent {

/// A tensor under a regularizer or a constraint. Its gradient has the same shape and layout; for a
/// row-sparse gradient, both hold just the listed rows.
struct Target {
  const std::string& name;
  const Tensor& value;
  const Tensor& gradient;
  double decay_mult;
};

/// All the tensors under one regularizer or constraint that have a gradient in this update.
using Targets = std::span<const Target>;

}  // namespace descent
