#pragma once

#include <numbers>

#include "descent/cuda/block.cuh"
#include "descent/kernels/operations.hpp"

namespace descent::cuda {

/// What the formulas need, for a "vector" of one float.
namespace formulas {

#define HWY_INLINE __device__ inline

using Vector = float;
struct Floats {};

namespace hn {
HWY_INLINE float IfThenElse(bool test, float yes, float no) { return test ? yes : no; }
HWY_INLINE float IfThenElseZero(bool test, float yes) { return test ? yes : 0; }
HWY_INLINE float IfThenZeroElse(bool test, float no) { return test ? 0 : no; }
HWY_INLINE float MulAdd(float a, float b, float c) { return fmaf(a, b, c); }
HWY_INLINE float NegMulAdd(float a, float b, float c) { return fmaf(-a, b, c); }
HWY_INLINE float Neg(float x) { return -x; }
HWY_INLINE float Abs(float x) { return fabsf(x); }
HWY_INLINE float Min(float a, float b) { return fminf(a, b); }
HWY_INLINE bool IsNaN(float x) { return isnan(x); }
HWY_INLINE float Tanh(Floats, float x) { return tanhf(x); }
HWY_INLINE float Expm1(Floats, float x) { return expm1f(x); }
}  // namespace hn

HWY_INLINE float all(float number) { return number; }
/// CUDA's functions hold for all numbers.
HWY_INLINE float limited(float x, float) { return x; }
HWY_INLINE float exp_of(float x) { return expf(x); }
HWY_INLINE float power_of_two(float x) { return exp2f(x); }

#include "descent/kernels/activation_formulas-inl.hpp"
#undef HWY_INLINE

}  // namespace formulas

template <formulas::Tangent Function(float)>
__device__ void activate_row(const kernels::Activating& job, std::size_t row) {
  constexpr unsigned together = 4;
  const auto cols = static_cast<unsigned>(job.input.cols);
  const bool has_slopes = job.slopes.data != nullptr;
  for (unsigned first = lane(); first < cols; first += together * warp_threads) {
    float inputs[together];
    float slopes[together];
#pragma unroll
    for (unsigned i = 0; i < together; ++i) {
      const unsigned col = first + i * warp_threads;
      inputs[i] = col < cols ? job.input(row, col) : 0;
      slopes[i] = col < cols && has_slopes ? job.slopes(row, col) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < together; ++i) {
      if (const unsigned col = first + i * warp_threads; col < cols) {
        formulas::Tangent f = Function(inputs[i]);
        if (has_slopes) {
          job.by_slopes(row, col) = inputs[i] - f.value;
          f = formulas::with_slope(f, inputs[i], slopes[i]);
        }
        job.output(row, col) = f.value;
        job.input(row, col) = f.derivative;
      }
    }
  }
}

__device__ inline void execute(const kernels::Activate& operation, Block block) {
  const std::size_t row = block.row();
  if (row >= operation.job.input.rows) {
    return;
  }
  switch (operation.function) {
    case kernels::Activation::relu:
      return activate_row<formulas::relu>(operation.job, row);
    case kernels::Activation::tanh:
      return activate_row<formulas::tanh>(operation.job, row);
    case kernels::Activation::sigmoid:
      return activate_row<formulas::sigmoid>(operation.job, row);
    case kernels::Activation::gelu:
      return activate_row<formulas::gelu>(operation.job, row);
    case kernels::Activation::silu:
      return activate_row<formulas::silu>(operation.job, row);
    case kernels::Activation::leaky_relu:
      return activate_row<formulas::leaky_relu>(operation.job, row);
    case kernels::Activation::selu:
      return activate_row<formulas::selu>(operation.job, row);
  }
}

template <class Function>
__device__ void transform_row(Matrix numbers, std::size_t row, Function function) {
  if (row < numbers.rows) {
    WarpLanes{row}.set(numbers.row(row),
                       [&](std::size_t col) { return function(numbers(row, col)); });
  }
}

__device__ inline void execute(const kernels::Exponentiate& operation, Block block) {
  transform_row(operation.numbers, block.row(), [](float x) { return expf(x); });
}

__device__ inline void execute(const kernels::SineOfTurns& operation, Block block) {
  transform_row(operation.numbers, block.row(), [](float turns) { return sinpif(2 * turns); });
}

}  // namespace descent::cuda
