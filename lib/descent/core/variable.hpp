#pragma once

#include <optional>
#include <string>
#include <vector>

#include "descent/core/tensor.hpp"

namespace descent {

/// A named tensor that an optimizer updates. Copies of a variable share its numbers.
struct Variable {
  std::string name;
  Tensor value;
  bool trainable = true;
};

using Variables = std::vector<Variable>;

/// Returns the same variables with their values on `device`. Values on another device are copied.
inline Variables to_device(Variables variables, const Device& device) {
  for (Variable& variable : variables) {
    variable.value = variable.value.to(device);
  }
  return variables;
}

/// The gradient of a loss with respect to the variable of the same name.
struct Gradient {
  std::string name;
  Tensor value;
  /// Makes the gradient row-sparse: row i of `value` belongs to row `rows[i]` of the variable.
  std::optional<std::vector<std::size_t>> rows = std::nullopt;
};

using Gradients = std::vector<Gradient>;

/// A loss that computes its own gradients.
class Objective {
 public:
  virtual ~Objective() = default;

  /// Returns the loss at the variables' present values, and fills `gradients`, which arrive as
  /// zeros. Erase a gradient to say that the loss does not depend on its variable.
  virtual double evaluate(Gradients& gradients) = 0;
};

}  // namespace descent
