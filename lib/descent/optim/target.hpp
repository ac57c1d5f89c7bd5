#pragma once

#include <span>

#include "descent/core/tensor.hpp"
#include "descent/optim/clock.hpp"

namespace descent {

/// A tensor that a regularizer or a constraint applies to. The gradient has the same shape and
/// layout as the value. If the gradient is row-sparse, both hold only the rows that it lists.
struct Target {
  const std::string& name;
  const Tensor& value;
  const Tensor& gradient;
  double decay_mult;
};

/// All the tensors that one regularizer or constraint applies to, and that have a gradient in this
/// update.
using Targets = std::span<const Target>;

}  // namespace descent
