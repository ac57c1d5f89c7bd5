#pragma once

#include <cstdint>

namespace descent {

/// How much a rule, regularizer or constraint must see at once. A type states it in a member
/// function `reach()`; without one it is taken to need its whole tensor.
enum class Reach : std::uint8_t {
  /// Each element or each row can be treated alone, so row-sparse gradients work.
  element,
  row,
  tensor,
  /// All the tensors under it together, so one parameter cannot be updated by itself.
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
