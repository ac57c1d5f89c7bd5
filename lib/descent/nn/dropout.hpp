#pragma once

#include "descent/nn/layer.hpp"

namespace descent::nn {

/// Zeroes each element with probability `rate`, and scales the others by 1 / (1 - rate). The mask
/// is a function of step, layer, row and column: it needs no memory, and no cut of the batch
/// changes it.
class Dropout final : public Layer {
 public:
  /// `stream` tells this layer's masks from the others'.
  Dropout(double rate, std::size_t stream) : rate_(rate), stream_(stream) {}

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override {
    return forward(gradient, pass);
  }
  Graph::Node describe(const Graph::Node& input, Graph&) override;

 private:
  double rate_;
  std::size_t stream_;
};

}  // namespace descent::nn
