#pragma once

#include <functional>

#include "descent/optim/rule.hpp"

namespace descent {

/// L-BFGS (Liu and Nocedal, 1989) with a strong Wolfe line search, as in PyTorch. One step runs up
/// to `max_iterations` line searches on the same loss, so the rule works only through
/// Optimizer::minimize. Each curvature pair (a move, and the gradient's change over it) is measured
/// within one step, where the rows and the dropout masks stay the same.
struct Lbfgs {
  static constexpr std::string_view type = "lbfgs";
  /// L-BFGS has no weight decay. Decoupled decay is not part of the loss, so the next line search
  /// would undo it.
  static constexpr double weight_decay = 0;
  double learning_rate = 1;
  std::int64_t history = 10;
  std::int64_t max_iterations = 20;
  double gradient_tolerance = 1e-7;
  double change_tolerance = 1e-9;

  void declare(Options& options);
  static Reach reach() { return Reach::tensors; }
  std::vector<SlotSpec> slots() const;
  /// Throws InputError, as gradients alone are not enough.
  static void update(const Update& update);

  /// A function that returns the loss at the tensors' current values, and writes the loss's
  /// gradients into the tensors' gradients.
  using Evaluate = std::function<double()>;
  /// Takes one step. On entry, `loss` and the gradients must be those at the current values.
  void minimize(std::span<const Update> tensors, double loss, const Evaluate& evaluate) const;
};

}  // namespace descent
