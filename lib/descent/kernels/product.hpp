#pragma once

#include "descent/core/matrix.hpp"
#include "descent/core/thread_pool.hpp"

namespace descent::kernels {

/// A factor of a product: a matrix as it is, or transposed without a copy.
struct Factor {
  const float* data;
  std::size_t rows;
  std::size_t cols;
  std::size_t row_step;
  std::size_t col_step;

  template <class Number>
  constexpr Factor(MatrixView<Number> matrix)
      : data(matrix.data),
        rows(matrix.rows),
        cols(matrix.cols),
        row_step(matrix.stride),
        col_step(1) {}

  const float* at(std::size_t row, std::size_t col) const {
    return data + row * row_step + col * col_step;
  }
};

constexpr Factor transposed(Factor factor) {
  std::swap(factor.rows, factor.cols);
  std::swap(factor.row_step, factor.col_step);
  return factor;
}

/// result = left * right, plus `bias` in every row, or plus the old result with `accumulate`.
struct Product {
  Factor left;
  Factor right;
  Matrix result;
  const float* bias = nullptr;
  bool accumulate = false;
  /// Then applies ReLU.
  bool rectify = false;
  /// If given, of the result's shape: where it is not positive, the result becomes 0.
  ConstMatrix gate = {};
  /// A hint that about half of the left factor is 0, as after ReLU. Those terms may then be
  /// skipped, which changes no finite result.
  bool left_is_sparse = false;
  /// Allows both factors to be rounded to bfloat16 first, which is done only if `has_fast_bf16()`.
  /// The sums stay in float32.
  bool allows_bf16 = false;
};

/// Allocates nothing. Each element is summed by one thread, in an order that depends
/// neither on the thread pool nor on the other rows, and so neither do its bits.
void multiply(const Product& product, ThreadPool& pool = ThreadPool::solo());

/// to(col, row) = from(row, col). They must not overlap.
void transpose(ConstMatrix from, Matrix to);

}  // namespace descent::kernels
