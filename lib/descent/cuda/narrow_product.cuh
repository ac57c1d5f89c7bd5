#pragma once

#include "descent/cuda/product.cuh"

// The products of an output layer, with a warp for each row. See kernels::MultiplyNarrow.
namespace descent::cuda {

/// Sums each of `Count` numbers over the warp. In each step a lane keeps half of its numbers and
/// hands over the others, so lane i ends with the sum of number i / (32 / Count).
template <unsigned Count, unsigned Distance = warp_threads / 2>
__device__ __forceinline__ float sum_each_over_warp(const float (&numbers)[Count]) {
  if constexpr (Count == 1) {
    float sum = numbers[0];
#pragma unroll
    for (unsigned distance = Distance; distance > 0; distance /= 2) {
      sum += __shfl_xor_sync(all_lanes, sum, distance);
    }
    return sum;
  } else {
    const bool keeps_upper = (lane() & Distance) != 0;
    float kept[Count / 2];
#pragma unroll
    for (unsigned i = 0; i < Count / 2; ++i) {
      const float lower = numbers[i];
      const float upper = numbers[Count / 2 + i];
      kept[i] = (keeps_upper ? upper : lower) +
                __shfl_xor_sync(all_lanes, keeps_upper ? lower : upper, Distance);
    }
    return sum_each_over_warp<Count / 2, Distance / 2>(kept);
  }
}

/// The few lines of a narrow product's right factor, as vectors of four. Lines beyond the end
/// repeat the last.
class NarrowLines {
 public:
  /// The factor's rows are the lines.
  __device__ __forceinline__ explicit NarrowLines(const kernels::Factor& factor)
      : data_(reinterpret_cast<const float4*>(factor.data)),
        last_(static_cast<unsigned>(factor.rows) - 1),
        step_(static_cast<unsigned>(factor.row_step) / 4) {}

  __device__ __forceinline__ float4 at(unsigned line, unsigned vector) const {
    return __ldca(data_ + (min(line, last_) * step_ + vector));
  }

 private:
  const float4* data_;
  unsigned last_;
  unsigned step_;
};

/// The lanes share the terms of a result with at most `Cols` columns.
template <unsigned Cols>
__device__ __forceinline__ void multiply_few_columns(const kernels::Product& product,
                                                     std::size_t row) {
  constexpr unsigned lanes_of_col = warp_threads / Cols;
  const auto* left =
      reinterpret_cast<const float4*>(product.left.data + row * product.left.row_step);
  const NarrowLines right(kernels::transposed(product.right));
  const auto vectors = static_cast<unsigned>(product.left.cols / 4);
  await_previous_stage();
  const ResultElements<1> result(product, row,
                                 lane() % lanes_of_col == 0 ? lane() / lanes_of_col : Cols);
  float sums[Cols] = {};
  using Vectors = std::array<float4, Cols + 1>;
  stream_strided<Cols <= 4 ? 2 : 1, warp_threads>(
      lane(), vectors,
      [&](unsigned vector) {
        Vectors loaded;
        loaded[Cols] = __ldca(left + vector);
#pragma unroll
        for (unsigned col = 0; col < Cols; ++col) {
          loaded[col] = right.at(col, vector);
        }
        return loaded;
      },
      [&](unsigned, const Vectors& loaded) {
#pragma unroll
        for (unsigned col = 0; col < Cols; ++col) {
          const float4 x = loaded[Cols];
          const float4 w = loaded[col];
          sums[col] = fmaf(x.x, w.x, fmaf(x.y, w.y, fmaf(x.z, w.z, fmaf(x.w, w.w, sums[col]))));
        }
      });
  result.store({sum_each_over_warp(sums)});
}

/// The lanes share the columns of a result with at most `Terms` terms.
template <unsigned Terms>
__device__ __forceinline__ void multiply_few_terms(const kernels::Product& product,
                                                   std::size_t row) {
  const auto terms = static_cast<unsigned>(product.left.cols);
  const float* left = product.left.data + row * product.left.row_step;
  const NarrowLines right(product.right);
  const auto vectors = static_cast<unsigned>(product.result.cols / 4);
  await_previous_stage();
  const float own_factor = lane() < terms ? left[lane()] : 0;
#pragma unroll 1
  for (unsigned first = 0; first < vectors; first += warp_threads) {
    float4 weights[Terms];
#pragma unroll
    for (unsigned term = 0; term < Terms; ++term) {
      weights[term] = right.at(term, min(first + lane(), vectors - 1));
    }
    const ResultElements<4> results(product, row, 4 * (first + lane()));
    float sums[4] = {};
#pragma unroll
    for (unsigned term = 0; term < Terms; ++term) {
      const float factor = __shfl_sync(all_lanes, own_factor, term);
      sums[0] = fmaf(factor, weights[term].x, sums[0]);
      sums[1] = fmaf(factor, weights[term].y, sums[1]);
      sums[2] = fmaf(factor, weights[term].z, sums[2]);
      sums[3] = fmaf(factor, weights[term].w, sums[3]);
    }
    results.store(sums);
  }
}

/// Time goes with the number of instructions, so there is code for several sizes. It awaits the
/// previous stage itself, once it has worked out its addresses.
__device__ __forceinline__ void execute(const kernels::MultiplyNarrow& operation, Block block) {
  constexpr unsigned most = kernels::MultiplyNarrow::max_side;
  const kernels::Product product = operation.product;
  const std::size_t row = block.row();
  if (row >= product.result.rows) {
    await_previous_stage();
  } else if (operation.has_few_columns()) {
    product.result.cols <= 4 ? multiply_few_columns<4>(product, row)
                             : multiply_few_columns<most>(product, row);
  } else {
    product.left.cols <= 4 ? multiply_few_terms<4>(product, row)
                           : multiply_few_terms<most>(product, row);
  }
}

}  // namespace descent::cuda
