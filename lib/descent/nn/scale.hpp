#pragma once

#include "descent/nn/layer.hpp"

namespace descent::nn {

/// y = x * weight, with one weight for each column. They start at 1.
class Scale final : public Layer {
 public:
  Scale(Storage& storage, const std::string& name, std::size_t width);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  const Weight& weight_;
  const Buffer& output_;
  ConstMatrix input_;
};

}  // namespace descent::nn
