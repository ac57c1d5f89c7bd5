#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "descent/core/matrix.hpp"

namespace descent::kernels {

/// As PyTorch defines them: `gelu` is the exact one, and `leaky_relu` has the slope 0.01.
enum class Activation : std::uint8_t { relu, tanh, sigmoid, gelu, silu, leaky_relu, selu };

inline std::vector<std::string> choice_names(Activation) {
  return {"relu", "tanh", "sigmoid", "gelu", "silu", "leaky_relu", "selu"};
}

/// output = f(input). They may be the same matrix. NaN stays NaN.
void activate(Activation activation, ConstMatrix input, Matrix output);

/// gradient *= f'(input).
void scale_by_slope(Activation activation, ConstMatrix input, Matrix gradient);

/// x = exp(x), for x up to 80.
void exponentiate(std::span<float> numbers);

/// x = sin(2 pi x).
void sine_of_turns(Matrix numbers);

}  // namespace descent::kernels
