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
  /// Each input is overwritten with the output's derivative with respect to it.
  Matrix input;
  Matrix output;
  ConstMatrix slopes = {};
  /// If there are slopes, this gets the output's derivative with respect to them.
  Matrix by_slopes = {};
};

/// NaN stays NaN.
void activate(Activation activation, const Activating& job);

/// x = sin(2 pi x).
void sine_of_turns(Matrix numbers);

}  // namespace descent::kernels
