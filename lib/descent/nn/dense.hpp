#pragma once

#include "descent/nn/layer.hpp"
#include "descent/nn/one_hot.hpp"

namespace descent::nn {

/// What a dense layer takes in: the numbers that it is handed, and then one-hot categories.
struct DenseInputs {
  std::size_t numbers = 0;
  CodeColumns categories = {};
  /// The numbers come from a dense layer with `fuse_relu`, through dropout at most.
  bool rectified = false;
};

/// y = x W^T + b, with W stored [outputs, inputs].
class Dense final : public Layer {
 public:
  Dense(Storage& storage, const std::string& name, const DenseInputs& inputs, std::size_t outputs,
        const Initializer& init);

  /// Applies ReLU while the sums are still in registers. The next dense layer must be told, for it
  /// is there that the backward pass applies the slope.
  void fuse_relu() { rectifies_ = true; }

  /// [outputs, inputs].
  ConstMatrix weights() const { return weight_.value.matrix(); }
  /// These two make `forward`, for a caller that changes the sums in between.
  Matrix sum(Matrix input, const Pass& pass, bool rectifies = false);
  Matrix finish(ConstMatrix sums, const Pass& pass) const;

  Matrix forward(Matrix input, const Pass& pass) override { return sum(input, pass, rectifies_); }
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  Matrix number_columns(const Tensor& weights) const;
  Matrix code_columns(const Tensor& weights) const;
  /// W^T, for a product with so many rows.
  kernels::Factor right_factor(std::size_t rows, const Pass& pass);

  std::size_t numbers_;
  bool input_is_rectified_;
  bool rectifies_ = false;
  OneHot one_hot_;
  const Weight& weight_;
  const Weight& bias_;
  const Buffer& output_;
  const Buffer& input_gradient_;
  /// The weights as [inputs, outputs], if `is_transposed_`. They are kept for predicting few rows.
  const Scratch& by_input_;
  bool is_transposed_ = false;
  ConstMatrix input_;
};

}  // namespace descent::nn
