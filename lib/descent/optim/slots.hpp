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
  /// The slot's shape. By default a slot has the shape of its variable.
  std::optional<Shape> shape = std::nullopt;
  /// Instead of a fixed `shape`, this function can compute one from the variable's shape.
  std::function<Shape(const Shape&)> shape_for = nullptr;

  bool has_own_shape() const { return shape || shape_for != nullptr; }
  Shape shape_beside(const Shape& variable) const {
    return shape_for != nullptr ? shape_for(variable) : shape.value_or(variable);
  }

  /// A slot of a single number that starts at `value`. It is kept on the CPU even if the variable
  /// is on a GPU, because a rule computes its constants on the CPU.
  static SlotSpec scalar(std::string name, double value = 0) {
    return {std::move(name), init::Constant{value}, Shape{}};
  }
};

/// Holds all of an optimizer's state, by full name. That is `<variable>/<slot>`, or a plain name
/// for state that belongs to no variable. Because all state is in one place, checkpoints need no
/// code that is specific to a rule.
class SlotStore {
 public:
  /// Returns the tensor of that name, and creates it on its first use. A new tensor takes its
  /// shape, layout and device from `like`, unless `spec` has a shape of its own.
  Tensor ensure(const std::string& full_name, const SlotSpec& spec, const Tensor& like);

  const Tensor* find(const std::string& full_name) const;

  /// Returns handles to all the tensors, sorted by name.
  std::vector<NamedTensor> all() const;

  /// Copies in new values. `values` must have exactly the tensors of this store, in any order.
  /// Otherwise the call throws and changes nothing.
  void assign(const std::vector<NamedTensor>& values);

 private:
  std::map<std::string, Tensor> tensors_;
};

}  // namespace descent
