#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "descent/core/device.hpp"
#include "descent/core/matrix.hpp"

namespace descent {

/// The extent along each axis; empty for a scalar.
using Shape = std::vector<std::size_t>;

std::size_t element_count(const Shape& shape);
/// Formats a shape as, for example, "[64, 16]".
std::string format_shape(const Shape& shape);

/// Column-major exists so that a caller's Eigen matrix can be wrapped as it is.
enum class Layout : std::uint8_t { row_major, column_major };

/// A handle to a dense array of floats. Copies of a tensor share its floats, and `clone` duplicates
/// them.
///
/// Seen as a matrix, a tensor's rows are its first axis, and its columns are all the other axes,
/// flattened. The floats are on the CPU or on a GPU. To read a tensor that is on a GPU, first copy
/// it with `to(Device())`.
class Tensor {
 public:
  Tensor() = default;

  static Tensor zeros(Shape shape, Layout layout = Layout::row_major, Device device = {});
  /// Copies row-major `values`.
  static Tensor of(Shape shape, const std::vector<float>& values);
  /// Borrows the caller's buffer, which must outlive every copy of the handle.
  static Tensor wrap(float* data, Shape shape, Layout layout = Layout::row_major,
                     Device device = {});
  /// Zeros with the shape, the layout and the device of another tensor.
  static Tensor zeros_like(const Tensor& other);

  /// Returns a row-major tensor that shares this tensor's memory from element `offset` on. The
  /// slice keeps that memory alive.
  Tensor slice(std::size_t offset, Shape shape) const;
  Tensor clone() const;
  /// Returns this tensor if it is already on `device`, and otherwise a copy on `device`.
  Tensor to(const Device& device) const;
  /// Copies the elements of a tensor of the same shape, whatever its layout and its device.
  void assign(const Tensor& source) const;
  void fill(float value) const;

  const Shape& shape() const { return shape_; }
  Layout layout() const { return layout_; }
  const Device& device() const { return device_; }
  std::size_t size() const { return size_; }
  std::size_t rows() const { return shape_.empty() ? 1 : shape_.front(); }
  std::size_t cols() const { return cols_; }

  /// `data`, `values` and the two index operators throw InputError for a tensor on a GPU.
  float* data() const {
    if (!device_.is_cpu()) [[unlikely]] {
      refuse_access();
    }
    return data_.get();
  }
  /// All the elements, in memory order.
  std::span<float> values() const { return {data(), size_}; }
  float& operator[](std::size_t index) const { return data()[index]; }
  float& operator()(std::size_t row, std::size_t col) const {
    return data()[layout_ == Layout::row_major ? row * cols_ + col : col * rows() + row];
  }

  /// Where the floats begin, in the memory of the tensor's device.
  float* address() const { return data_.get(); }
  /// Views the tensor's memory as a row-major matrix. For a column-major tensor, that is the
  /// transpose.
  Matrix matrix() const {
    return layout_ == Layout::row_major ? Matrix{address(), rows(), cols_, cols_}
                                        : Matrix{address(), cols_, rows(), rows()};
  }

 private:
  Tensor(std::shared_ptr<float> data, Shape shape, Layout layout, Device device);
  static Tensor uninitialized(Shape shape, Layout layout, Device device);
  [[noreturn]] void refuse_access() const;

  std::shared_ptr<float> data_;
  Shape shape_{0};
  std::size_t size_ = 0;
  std::size_t cols_ = 1;
  Layout layout_ = Layout::row_major;
  Device device_;
};

struct NamedShape {
  std::string name;
  Shape shape;
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

}  // namespace descent
