#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/initializer.hpp"
#include "descent/core/tensor.hpp"

namespace descent {

/// Describes a piece of state that an optimizer keeps for a variable.
struct SlotSpec {
  std::string name;
  /// Zeros by default; `init::Constant{0.1}` starts from a value.
  Initializer initial = init::Constant{};
  /// The variable's by default.
  std::optional<Shape> shape = std::nullopt;
  /// Or one that follows from the variable's.
  std::function<Shape(const Shape&)> shape_for = nullptr;

  bool has_own_shape() const { return shape || shape_for != nullptr; }
  Shape shape_beside(const Shape& variable) const {
    return shape_for != nullptr ? shape_for(variable) : shape.value_or(variable);
  }

  /// A single number that starts at `value`. It lies on the CPU, where a rule computes its
  /// constants, whatever the variable's device.
  static SlotSpec scalar(std::string name, double value = 0) {
    return {std::move(name), init::Constant{value}, Shape{}};
  }
};

/// All of an optimizer's state, by full name: `<variable>/<slot>`, or a name of its own for state
/// that belongs to no variable. As it lies in one place, checkpoints need no code per rule.
class SlotStore {
 public:
  /// The tensor of that name, made now if this is its first use. `like` lends its shape, its
  /// layout and its device.
  Tensor ensure(const std::string& full_name, const SlotSpec& spec, const Tensor& like);

  const Tensor* find(const std::string& full_name) const;

  /// Handles to all of it, sorted by name.
  std::vector<NamedTensor> all() const;

  /// Takes the values of exactly the same tensors, in any order; else throws and changes nothing.
  void assign(const std::vector<NamedTensor>& values);

 private:
  std::map<std::string, Tensor> tensors_;
};

}  // namespace descent
