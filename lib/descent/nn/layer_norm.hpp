#pragma once

#include "descent/nn/layer.hpp"

namespace descent::nn {

/// y = (x - mean) / sqrt(variance + epsilon) * weight + bias, with each row's own mean and variance
/// (Ba, Kiros and Hinton, 2016).
class LayerNorm final : public Layer {
 public:
  static constexpr float epsilon = 1e-5F;

  LayerNorm(Storage& storage, const std::string& name, std::size_t width);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  const Weight& weight_;
  const Weight& bias_;
  /// 1 / sqrt(variance + epsilon).
  const Buffer& factors_;
  const Buffer& output_;
  /// The input, standardised in place.
  ConstMatrix standard_;
};

}  // namespace descent::nn
