#pragma once

#include "descent/cuda/block.cuh"
#include "descent/kernels/operations.hpp"

// The product for matrices so small that latency, not arithmetic, sets the time. A block computes a
// small square tile, so that many blocks have work. Its threads form groups, which each take a
// share of the terms for the whole tile, 4 by 4 elements to a thread. At the end their sums are
// added.
namespace descent::cuda {

template <unsigned Side>
struct TileShape {
  /// What each thread fetches of each factor in one round, and the terms that this makes.
  static constexpr unsigned fetched = 16;
  static constexpr unsigned depth = fetched * block_threads / Side;
  /// The padding spreads the stores over the banks of shared memory.
  static constexpr unsigned stride = Side + 4;
  static constexpr unsigned group_threads = (Side / 4) * (Side / 4);
  static constexpr unsigned groups = block_threads / group_threads;
  static constexpr unsigned results = Side * Side / block_threads;
  static_assert(2 * depth * stride <= shared_floats);
};

/// Brings a factor's part of a tile into shared memory, as [term][line], by way of registers. A
/// line is a row of the left factor, or a column of the right one.
template <unsigned Side>
class Panel {
  using Shape = TileShape<Side>;
  static constexpr unsigned terms_apart = block_threads / Side;

 public:
  /// The factor's rows are the lines, and its columns the terms.
  __device__ Panel(const kernels::Factor& factor, std::size_t first_line) {
    // Neighbouring threads take neighbours in memory.
    const bool terms_are_neighbours = factor.col_step == 1;
    line_ = terms_are_neighbours ? threadIdx.x / 8 % Side : threadIdx.x % Side;
    term_ =
        terms_are_neighbours ? threadIdx.x % 8 + threadIdx.x / (8 * Side) * 8 : threadIdx.x / Side;
    next_ = factor.data + (first_line + line_) * factor.row_step + term_ * factor.col_step;
    step_ = terms_apart * factor.col_step;
    left_ = first_line + line_ < factor.rows
                ? static_cast<int>(factor.cols) - static_cast<int>(term_)
                : 0;
  }

  __device__ void fetch() {
#pragma unroll
    for (unsigned i = 0; i < Shape::fetched; ++i) {
      values_[i] = static_cast<int>(i * terms_apart) < left_ ? next_[i * step_] : 0;
    }
    next_ += Shape::fetched * step_;
    left_ -= Shape::depth;
  }

  __device__ void store(float* to) const {
#pragma unroll
    for (unsigned i = 0; i < Shape::fetched; ++i) {
      to[(term_ + i * terms_apart) * Shape::stride + line_] = values_[i];
    }
  }

 private:
  unsigned line_;
  unsigned term_;
  const float* next_;
  std::size_t step_;
  /// The terms from this thread's next one to the end.
  int left_;
  float values_[Shape::fetched];
};

/// Leaves each group's sums in shared memory, as [group][row][col].
template <unsigned Side>
__device__ __forceinline__ void sum_terms(Panel<Side> left, Panel<Side> right, unsigned terms) {
  using Shape = TileShape<Side>;
  float* left_part = shared<float>();
  float* right_part = left_part + Shape::depth * Shape::stride;
  const unsigned group = threadIdx.x / Shape::group_threads;
  const unsigned row = threadIdx.x % Shape::group_threads / (Side / 4) * 4;
  const unsigned col = threadIdx.x % (Side / 4) * 4;
  float4 sums[4] = {};
  left.fetch();
  right.fetch();
  for (unsigned first = 0; first < terms; first += Shape::depth) {
    left.store(left_part);
    right.store(right_part);
    __syncthreads();
    if (first + Shape::depth < terms) {
      left.fetch();
      right.fetch();
    }
    const unsigned count = min(Shape::depth, terms - first);
#pragma unroll 4
    for (unsigned term = group; term < count; term += Shape::groups) {
      const float4 a = *reinterpret_cast<const float4*>(left_part + term * Shape::stride + row);
      const float4 b = *reinterpret_cast<const float4*>(right_part + term * Shape::stride + col);
      const float factors[4] = {a.x, a.y, a.z, a.w};
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        sums[i] = {fmaf(factors[i], b.x, sums[i].x), fmaf(factors[i], b.y, sums[i].y),
                   fmaf(factors[i], b.z, sums[i].z), fmaf(factors[i], b.w, sums[i].w)};
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    shared<float4>()[((group * Side + row + i) * Side + col) / 4] = sums[i];
  }
  __syncthreads();
}

template <unsigned Side>
__device__ __forceinline__ void multiply_tile(const kernels::Multiply& operation, unsigned block) {
  using Shape = TileShape<Side>;
  const kernels::Product& product = operation.product;
  const auto tiles = static_cast<unsigned>(operation.tiles_of(Side));
  const auto across = static_cast<unsigned>(divide_up(product.result.cols, Side));
  const unsigned member = block / tiles;
  const unsigned first_row = block % tiles / across * Side;
  const unsigned first_col = block % across * Side;
  kernels::Factor left = product.left;
  kernels::Factor right = kernels::transposed(product.right);
  Matrix result = product.result;
  left.data += member * operation.batch.left_step;
  right.data += member * operation.batch.right_step;
  result.data += member * operation.batch.result_step;

  // What the results start from is fetched first, so that no one waits for it at the end.
  const unsigned col = first_col + threadIdx.x % Side;
  const auto row_of = [&](unsigned i) {
    return first_row + (threadIdx.x + i * block_threads) / Side;
  };
  const auto is_inside = [&](unsigned i) { return row_of(i) < result.rows && col < result.cols; };
  float starts[Shape::results];
  float gates[Shape::results];
#pragma unroll
  for (unsigned i = 0; i < Shape::results; ++i) {
    const float* start = product.accumulate        ? &result(row_of(i), col)
                         : product.bias != nullptr ? product.bias + col
                                                   : nullptr;
    starts[i] = is_inside(i) && start != nullptr ? *start : 0;
    gates[i] = is_inside(i) && product.gate.data != nullptr ? product.gate(row_of(i), col) : 1;
  }
  sum_terms<Side>({left, first_row}, {right, first_col}, static_cast<unsigned>(left.cols));
#pragma unroll
  for (unsigned i = 0; i < Shape::results; ++i) {
    float sum = starts[i];
#pragma unroll
    for (unsigned group = 0; group < Shape::groups; ++group) {
      sum += shared<float>()[group * Side * Side + threadIdx.x + i * block_threads];
    }
    if (is_inside(i)) {
      result(row_of(i), col) = (product.rectify && sum < 0) || !(gates[i] > 0) ? 0 : sum;
    }
  }
}

__device__ __forceinline__ void multiply(const kernels::Multiply& operation, unsigned block) {
  operation.tile() == 32 ? multiply_tile<32>(operation, block)
                         : multiply_tile<16>(operation, block);
}

}  // namespace descent::cuda
