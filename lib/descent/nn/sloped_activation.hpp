#pragma once

#include "descent/kernels/activation.hpp"
#include "descent/nn/layer.hpp"

namespace descent::nn {

/// y = f(x) + slope * (x - f(x)), with a learned slope for each unit. They start at 0.
/// For ReLU this is PReLU.
class SlopedActivation final : public Layer {
 public:
  SlopedActivation(Storage& storage, const std::string& name, kernels::Activation function,
                   std::size_t width);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  kernels::Activation function_;
  const Weight& slope_;
  const Buffer& output_;
  /// The output's derivatives: by the slopes, and in the input's place by the input.
  const Buffer& by_slopes_;
  ConstMatrix by_input_;
};

}  // namespace descent::nn
