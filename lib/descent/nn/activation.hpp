#pragma once

#include "descent/kernels/activation.hpp"
#include "descent/nn/layer.hpp"

namespace descent::nn {

class Activation final : public Layer {
 public:
  Activation(Storage& storage, kernels::Activation function, std::size_t width);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  kernels::Activation function_;
  const Buffer& output_;
  /// In the input's place.
  ConstMatrix derivatives_;
};

}  // namespace descent::nn
