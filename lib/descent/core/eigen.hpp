#pragma once

#include <Eigen/Core>

#include <concepts>
#include <type_traits>

#include "descent/core/error.hpp"
#include "descent/core/tensor.hpp"

// These adapters are header-only, so that Eigen is compiled only with the caller's flags.
namespace descent {

/// An Eigen matrix, array, map or block whose floats can be written in place.
template <class Dense>
concept WritableFloats =
    std::derived_from<Dense, Eigen::DenseBase<Dense>> && requires(Dense& dense) {
      { dense.data() } -> std::same_as<float*>;
    };

/// [n] for a type that is a column vector, and [rows, columns] for any other.
template <class Dense>
Shape shape_of(const Eigen::DenseBase<Dense>& dense) {
  const auto rows = static_cast<std::size_t>(dense.rows());
  const auto cols = static_cast<std::size_t>(dense.cols());
  return Dense::ColsAtCompileTime == 1 ? Shape{rows} : Shape{rows, cols};
}

/// Borrows the floats of `dense`, which must outlive every copy of the handle and keep its size.
template <WritableFloats Dense>
Tensor wrap(Dense& dense) {
  if ((dense.innerSize() > 1 && dense.innerStride() != 1) ||
      (dense.outerSize() > 1 && dense.outerStride() != dense.innerSize())) {
    throw InputError("cannot wrap a block with gaps in its memory; wrap the whole or use copy_of");
  }
  return Tensor::wrap(dense.data(), shape_of(dense),
                      Dense::IsRowMajor ? Layout::row_major : Layout::column_major);
}

using TensorMap = Eigen::Map<Eigen::MatrixXf, Eigen::Unaligned, Eigen::Stride<-1, -1>>;

/// Views the tensor's floats as an Eigen matrix, whatever their layout. The view does not keep them
/// alive.
inline TensorMap view(const Tensor& tensor) {
  const auto rows = static_cast<Eigen::Index>(tensor.rows());
  const auto cols = static_cast<Eigen::Index>(tensor.cols());
  const bool by_rows = tensor.layout() == Layout::row_major;
  return {tensor.data(), rows, cols, {by_rows ? 1 : rows, by_rows ? cols : 1}};
}

/// Copies `dense` into a new tensor. Use it for what cannot be wrapped, such as an expression, a
/// temporary, a const matrix or a matrix of doubles.
template <class Dense>
Tensor copy_of(const Eigen::DenseBase<Dense>& dense) {
  Tensor tensor = Tensor::zeros(shape_of(dense));
  view(tensor) = dense.derived().matrix().template cast<float>();
  return tensor;
}

}  // namespace descent
