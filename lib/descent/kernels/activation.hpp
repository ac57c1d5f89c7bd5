#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "descent/core/matrix.hpp"

namespace descent::kernels {

/// As PyTorch defines them: `gelu` is the exact one, and `leaky_relu` has the slope 0.01.
enum class Activation : std::uint8_t { relu, tanh, sigmoid, gelu, silu, leaky_relu, selu, linear };

inline std::vector<std::string> choice_names(Activation) {
  return {"relu", "tanh", "sigmoid", "gelu", "silu", "leaky_relu", "selu", "linear"};
}

/// output = f(input), or with slopes f(input) + slopes * (input - f(input)). All have one shape.
struct Activating {
  /// Is replaced by the output's derivative by it.
  Matrix input;
  Matrix output;
  ConstMatrix slopes = {};
  /// Gets the output's derivative by the slopes, if there are any.
  Matrix by_slopes = {};
};

/// NaN stays NaN.
void activate(Activation activation, const Activating& job);

/// x = sin(2 pi x).
void sine_of_turns(Matrix numbers);

}  // namespace descent::kernels
