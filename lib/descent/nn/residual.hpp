#pragma once

#include "descent/nn/layer.hpp"

// A residual block is a Fork, layers that begin with a Dense and keep the width, and a Join:
// y = x + layers(x).
namespace descent::nn {

class Fork final : public Layer {
 public:
  Matrix forward(Matrix input, const Pass&) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;
  Graph::Node describe(const Graph::Node& input, Graph&) override;

 private:
  friend class Join;

  ConstMatrix input_;
  ConstMatrix bypassing_gradient_;
  Graph::Node described_input_;
};

class Join final : public Layer {
 public:
  Join(Storage& storage, Fork& fork, std::size_t width);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  Fork& fork_;
  const Buffer& output_;
  /// The layers inside may overwrite what they are handed.
  const Buffer& gradient_copy_;
};

}  // namespace descent::nn
