#pragma once

#include <cstdint>

namespace descent {

/// How much of the data a rule, regularizer or constraint must see at once. A type states this in a
/// member function `reach()`. A type without one is assumed to need a whole tensor.
enum class Reach : std::uint8_t {
  /// Each element or each row can be treated alone, so row-sparse gradients work.
  element,
  row,
  tensor,
  /// The component needs all of its tensors together, so one parameter cannot be updated by itself.
  tensors
};

template <class T>
Reach reach_of(const T& component) {
  if constexpr (requires { component.reach(); }) {
    return component.reach();
  } else {
    return Reach::tensor;
  }
}

}  // namespace descent
