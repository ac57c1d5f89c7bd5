#include "descent/core/tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "descent/core/error.hpp"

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

Tensor::Tensor(std::shared_ptr<float> data, Shape shape, Layout layout, Device device)
    : data_(std::move(data)),
      shape_(std::move(shape)),
      size_(element_count(shape_)),
      device_(std::move(device)) {
  for (std::size_t axis = 1; axis < shape_.size(); ++axis) {
    cols_ *= shape_[axis];
  }
  // A single row or column is the same in both layouts.
  layout_ = rows() > 1 && cols_ > 1 ? layout : Layout::row_major;
}

Tensor Tensor::uninitialized(Shape shape, Layout layout, Device device) {
  auto data =
      std::static_pointer_cast<float>(device.allocate(element_count(shape) * sizeof(float)));
  return {std::move(data), std::move(shape), layout, std::move(device)};
}

Tensor Tensor::zeros(Shape shape, Layout layout, Device device) {
  Tensor tensor = uninitialized(std::move(shape), layout, std::move(device));
  tensor.fill(0);
  return tensor;
}

Tensor Tensor::zeros_like(const Tensor& other) {
  return zeros(other.shape_, other.layout_, other.device_);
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

Tensor Tensor::wrap(float* data, Shape shape, Layout layout, Device device) {
  return {std::shared_ptr<float>(std::shared_ptr<float>(), data), std::move(shape), layout,
          std::move(device)};
}

Tensor Tensor::slice(std::size_t offset, Shape shape) const {
  if (offset > size_ || element_count(shape) > size_ - offset) {
    throw InputError(fmt::format("a slice {} at {} does not fit in {} elements",
                                 format_shape(shape), offset, size_));
  }
  return {std::shared_ptr<float>(data_, address() + offset), std::move(shape), Layout::row_major,
          device_};
}

Tensor Tensor::clone() const {
  Tensor copy = uninitialized(shape_, layout_, device_);
  copy.assign(*this);
  return copy;
}

Tensor Tensor::to(const Device& device) const {
  if (device == device_) {
    return *this;
  }
  Tensor copy = uninitialized(shape_, layout_, device);
  copy.assign(*this);
  return copy;
}

void Tensor::assign(const Tensor& source) const {
  if (source.shape_ != shape_) {
    throw InputError(fmt::format("expected the shape {}, got {}", format_shape(shape_),
                                 format_shape(source.shape_)));
  }
  if (source.layout_ == layout_) {
    device_.copy(address(), source.device_, source.address(), size_ * sizeof(float));
    return;
  }
  // The order is changed on the CPU.
  const Tensor from = source.to(Device());
  const Tensor reordered = device_.is_cpu() ? *this : uninitialized(shape_, layout_, Device());
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t col = 0; col < cols_; ++col) {
      reordered(row, col) = from(row, col);
    }
  }
  assign(reordered);
}

void Tensor::fill(float value) const {
  device_.fill(address(), size_ * sizeof(float), std::bit_cast<std::uint32_t>(value));
}

void Tensor::refuse_access() const {
  throw InputError(fmt::format(
      "a tensor on {} cannot be read or written in place; copy it with to(Device()). Types of your "
      "own run only on the CPU",
      device_.name()));
}

}  // namespace descent
