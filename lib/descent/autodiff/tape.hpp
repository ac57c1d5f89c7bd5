#pragma once

#include <map>
#include <optional>

#include "descent/autodiff/expression.hpp"
#include "descent/core/eigen.hpp"
#include "descent/core/variable.hpp"

namespace descent::autodiff {

/// Records what is computed from the variables that it watches, then walks back for the gradients.
class Tape {
 public:
  Tape() = default;
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  /// Returns the variable's current values as an expression. The shape [n] becomes a column.
  Expression watch(const Variable& variable) {
    auto found = watched_.find(variable.name);
    if (found == watched_.end()) {
      Expression leaf(view(variable.value));
      leaf.record(steps_, {});
      found = watched_.emplace(variable.name, Watched{variable.value, leaf}).first;
    }
    const auto& [value, leaf] = found->second;
    if (value.data() != variable.value.data() || value.shape() != variable.value.shape()) {
      throw InputError("two different variables are named '" + variable.name + "'; rename one");
    }
    return leaf;
  }

  /// Writes the gradients of a 1 by 1 `loss`, and erases those of variables that it does not use.
  void differentiate(const Expression& loss, Gradients& gradients) const {
    const Adjoints adjoints = walk_back(loss);
    std::erase_if(gradients, [&](const Gradient& gradient) {
      const auto found = watched_.find(gradient.name);
      return found == watched_.end() || !adjoints[found->second.leaf.position_];
    });
    for (const Gradient& gradient : gradients) {
      const auto& [value, leaf] = watched_.at(gradient.name);
      if (gradient.value.shape() != value.shape()) {
        throw InputError("'" + gradient.name + "' was watched with the shape " +
                         format_shape(value.shape()) + ", but its gradient has " +
                         format_shape(gradient.value.shape()));
      }
      view(gradient.value) = adjoints[leaf.position_]->cast<float>();
    }
  }

 private:
  struct Watched {
    Tensor value;
    Expression leaf;
  };

  /// The loss's gradient with respect to each step. It is empty for a step that the loss does not
  /// use.
  using Adjoints = std::vector<std::optional<Values>>;

  Adjoints walk_back(const Expression& loss) const {
    loss.scalar();
    Adjoints adjoints(steps_->size());
    if (loss.is_constant()) {
      return adjoints;
    }
    const detail::Steps& steps = *loss.steps(steps_);
    adjoints[loss.position_] = Values::Constant(1, 1, 1);
    for (std::size_t position = steps.size(); position-- > 0;) {
      if (!adjoints[position] || steps[position].edges.empty()) {
        continue;
      }
      for (const auto& [operand, pullback] : steps[position].edges) {
        if (!adjoints[operand]) {
          adjoints[operand] = Values::Constant(steps[operand].rows, steps[operand].cols, 0);
        }
        pullback(*adjoints[position], *adjoints[operand]);
      }
      adjoints[position].reset();
    }
    return adjoints;
  }

  std::shared_ptr<detail::Steps> steps_ = std::make_shared<detail::Steps>();
  std::map<std::string, Watched> watched_;
};

/// The objective that a function computes, on a new tape each time.
class Loss final : public Objective {
 public:
  using Function = std::function<Expression(Tape&)>;

  explicit Loss(Function function) : function_(std::move(function)) {}

  double evaluate(Gradients& gradients) override {
    Tape tape;
    const Expression result = function_(tape);
    tape.differentiate(result, gradients);
    return result.scalar();
  }

 private:
  Function function_;
};

inline Loss loss(Loss::Function function) { return Loss(std::move(function)); }

}  // namespace descent::autodiff
