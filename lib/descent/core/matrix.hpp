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

  constexpr T& operator()(std::size_t row, std::size_t col) const {
    return data[row * stride + col];
  }
  constexpr std::span<T> row(std::size_t row) const { return {data + row * stride, cols}; }

  constexpr MatrixView row_range(std::size_t first, std::size_t count) const {
    return {data + first * stride, count, cols, stride};
  }
  constexpr MatrixView col_range(std::size_t first, std::size_t count) const {
    return {data + first, rows, count, stride};
  }

  constexpr operator MatrixView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, stride};
  }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

template <class T>
constexpr MatrixView<const T> read_only(MatrixView<T> view) {
  return view;
}

/// Views the elements as a matrix of one column.
template <class T>
constexpr MatrixView<T> as_column(std::span<T> elements) {
  return {elements.data(), elements.size(), 1, 1};
}

}  // namespace descent
