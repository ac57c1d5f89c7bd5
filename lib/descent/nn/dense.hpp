#pragma once

#include "descent/nn/layer.hpp"

namespace descent::nn {

/// y = x W^T + b, with W stored [outputs, inputs].
class Dense final : public Layer {
 public:
  Dense(Storage& storage, const std::string& name, std::size_t inputs, std::size_t outputs,
        const Initializer& init);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;

 private:
  const Weight& weight_;
  const Weight& bias_;
  const Buffer& output_;
  const Buffer& input_gradient_;
  ConstMatrix input_;
};

}  // namespace descent::nn
