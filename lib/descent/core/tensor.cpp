#include "descent/core/tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/memory.hpp"

namespace descent {

std::size_t element_count(const Shape& shape) {
  constexpr std::size_t most = SIZE_MAX / sizeof(double);
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    if (extent != 0 && count > most / extent) {
      throw InputError(fmt::format("the shape {} is too large", format_shape(shape)));
    }
    count *= extent;
  }
  return count;
}

std::string format_shape(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

Tensor::Tensor(std::shared_ptr<float> data, Shape shape, Layout layout)
    : data_(std::move(data)), shape_(std::move(shape)), size_(element_count(shape_)) {
  for (std::size_t axis = 1; axis < shape_.size(); ++axis) {
    cols_ *= shape_[axis];
  }
  // A single row or column is the same in both layouts.
  layout_ = rows() > 1 && cols_ > 1 ? layout : Layout::row_major;
}

Tensor Tensor::zeros(Shape shape, Layout layout) {
  std::shared_ptr<float> data = allocate_floats(element_count(shape));
  Tensor tensor(std::move(data), std::move(shape), layout);
  tensor.fill(0);
  return tensor;
}

Tensor Tensor::of(Shape shape, const std::vector<float>& values) {
  if (element_count(shape) != values.size()) {
    throw InputError(fmt::format("the shape {} takes {} values, got {}", format_shape(shape),
                                 element_count(shape), values.size()));
  }
  Tensor tensor = zeros(std::move(shape));
  std::ranges::copy(values, tensor.data());
  return tensor;
}

Tensor Tensor::wrap(float* data, Shape shape, Layout layout) {
  return {std::shared_ptr<float>(std::shared_ptr<float>(), data), std::move(shape), layout};
}

Tensor Tensor::slice(std::size_t offset, Shape shape) const {
  if (offset > size_ || element_count(shape) > size_ - offset) {
    throw InputError(fmt::format("a slice {} at {} does not fit in {} elements",
                                 format_shape(shape), offset, size_));
  }
  return {std::shared_ptr<float>(data_, data() + offset), std::move(shape), Layout::row_major};
}

Tensor Tensor::clone() const {
  Tensor copy = zeros(shape_, layout_);
  copy.assign(*this);
  return copy;
}

void Tensor::assign(const Tensor& source) const {
  if (source.shape_ != shape_) {
    throw InputError(fmt::format("expected the shape {}, got {}", format_shape(shape_),
                                 format_shape(source.shape_)));
  }
  if (source.layout_ != layout_) {
    for (std::size_t row = 0; row < rows(); ++row) {
      for (std::size_t col = 0; col < cols_; ++col) {
        (*this)(row, col) = source(row, col);
      }
    }
  } else if (source.data() != data()) {
    std::ranges::copy(source.values(), data());
  }
}

void Tensor::fill(float value) const { std::ranges::fill(values(), value); }

}  // namespace descent
