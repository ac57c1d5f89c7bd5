#pragma once

#include <functional>

#include "descent/optim/rule.hpp"

namespace descent {

/// L-BFGS (Liu and Nocedal, 1989) with a strong Wolfe line search, as in PyTorch. One step is up to
/// `max_iterations` searches on one loss, so it works only through Optimizer::minimize. Each pair
/// of a move and the gradient's change is taken within one step, where rows and dropout stay the
/// same.
struct Lbfgs {
  static constexpr std::string_view type = "lbfgs";
  /// A decoupled decay is no part of the loss, so the next search would undo it.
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

  /// Returns the loss at the tensors' present values, and puts it into their gradients.
  using Evaluate = std::function<double()>;
  /// `loss` and the gradients are those of the present values.
  void minimize(std::span<const Update> tensors, double loss, const Evaluate& evaluate) const;
};

}  // namespace descent
