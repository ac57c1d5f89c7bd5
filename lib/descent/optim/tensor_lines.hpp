#pragma once

#include "descent/core/tensor.hpp"

namespace descent {

/// The rows or the columns of a tensor, wherever its layout puts them.
struct TensorLines {
  std::size_t count;
  std::size_t length;
  /// Whether they are the columns of `tensor.matrix()`, and not its rows.
  bool cross_memory;

  static TensorLines rows_of(const Tensor& tensor) {
    return {tensor.rows(), tensor.cols(), tensor.layout() == Layout::column_major};
  }
  static TensorLines columns_of(const Tensor& tensor) {
    return {tensor.cols(), tensor.rows(), tensor.layout() == Layout::row_major};
  }

  /// The memory from the line `first` on, of the tensor or of another with its shape and layout.
  Matrix from(const Tensor& tensor, std::size_t first) const {
    return cross_memory ? tensor.matrix().col_range(first, count - first)
                        : tensor.matrix().row_range(first, count - first);
  }

  template <class T>
  constexpr T& at(MatrixView<T> memory, std::size_t line, std::size_t i) const {
    return cross_memory ? memory(i, line) : memory(line, i);
  }
};

}  // namespace descent
