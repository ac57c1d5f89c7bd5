#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

namespace descent {

/// A view of someone else's row-major numbers. Rows lie `stride` elements apart.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t stride = 0;

  T& operator()(std::size_t row, std::size_t col) const { return data[row * stride + col]; }
  std::span<T> row(std::size_t row) const { return {data + row * stride, cols}; }

  MatrixView row_range(std::size_t first, std::size_t count) const {
    return {data + first * stride, count, cols, stride};
  }
  MatrixView col_range(std::size_t first, std::size_t count) const {
    return {data + first, rows, count, stride};
  }

  operator MatrixView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, stride};
  }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

}  // namespace descent
