#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/kernels/activation.hpp"
#include "descent/nn/storage.hpp"

namespace descent::nn {

/// A piecewise-linear function. It is constant beyond its first and last knots.
struct Polyline {
  /// There are at least two knots, in increasing order.
  std::span<const float> knots;
  /// One row for each knot.
  ConstMatrix values;
};

/// A computation graph for export. Each layer adds its operations to it in `describe`. Shapes
/// broadcast as in NumPy.
class Graph {
 public:
  /// The name of a tensor of floats. Unless it is a constant, its first axis is the batch's rows.
  using Node = std::string;

  virtual ~Graph() = default;

  virtual Node weight(const Weight& weight) = 0;
  virtual Node matrix(const std::string& name, ConstMatrix values) = 0;
  /// The row of `table` for each code in a column of Batch::codes; zeros for an unseen category.
  virtual Node pick(const std::string& name, ConstMatrix table, std::size_t column) = 0;

  virtual Node add(const Node& left, const Node& right) = 0;
  virtual Node subtract(const Node& left, const Node& right) = 0;
  virtual Node multiply(const Node& left, const Node& right) = 0;
  virtual Node clamp(const Node& x, const Node& low, const Node& high) = 0;
  virtual Node activate(kernels::Activation function, const Node& x) = 0;
  /// sin(2 pi x).
  virtual Node sine_of_turns(const Node& x) = 0;

  /// x W^T + bias.
  virtual Node affine(const Node& x, const Node& weights, const Node& bias) = 0;
  /// Multiplies each column's vector by that column's own matrix. `x` is [rows, columns, in],
  /// `weights` is [columns, in, out], and the result is [rows, columns, out].
  virtual Node product_by_column(const Node& x, const Node& weights) = 0;
  virtual Node layer_norm(const Node& x, const Node& weight, const Node& bias, float epsilon) = 0;
  /// Applies one polyline to each column. `x` is [rows, columns], and the result is [rows, columns,
  /// width of the polylines' values].
  virtual Node interpolate(const Node& x, std::span<const Polyline> lines) = 0;

  virtual Node reshape(const Node& x, const Shape& row_shape) = 0;
  virtual Node columns(const Node& x, std::span<const std::int32_t> places) = 0;
  /// Concatenates matrices side by side.
  virtual Node join(const std::vector<Node>& parts) = 0;
};

}  // namespace descent::nn
