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
  float* input = &job.input(row, 0);
  float* output = &job.output(row, 0);
  float* by_slopes = &job.by_slopes(row, 0);
  const float* slopes = has_slopes ? &job.slopes(row, 0) : input;
  for (unsigned first = lane(); first < cols; first += together * warp_threads) {
    float inputs[together];
    formulas::Tangent plain[together];
    formulas::Tangent sloped[together];
#pragma unroll
    for (unsigned i = 0; i < together; ++i) {
      const unsigned col = first + i * warp_threads < cols ? first + i * warp_threads : first;
      inputs[i] = input[col];
      plain[i] = Function(inputs[i]);
      sloped[i] = formulas::with_slope(plain[i], inputs[i], slopes[col]);
    }
#pragma unroll
    for (unsigned i = 0; i < together; ++i) {
      if (const unsigned col = first + i * warp_threads; col < cols) {
        output[col] = has_slopes ? sloped[i].value : plain[i].value;
        input[col] = has_slopes ? sloped[i].derivative : plain[i].derivative;
        if (has_slopes) {
          by_slopes[col] = inputs[i] - plain[i].value;
        }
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
    case kernels::Activation::linear:
      return activate_row<formulas::linear>(operation.job, row);
  }
}

__device__ inline void execute(const kernels::SineOfTurns& operation, Block block) {
  if (block.row() < operation.numbers.rows) {
    const std::span<float> turns = operation.numbers.row(block.row());
    WarpLanes<4>{block.row()}.set(turns, [=](std::size_t col) { return sinpif(2 * turns[col]); });
  }
}

}  // namespace descent::cuda
