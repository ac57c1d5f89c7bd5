#pragma once

#include "descent/nn/layer.hpp"

// A residual block is a Fork, layers that begin with a Dense and keep the width, and a Join:
// y = x + layers(x).
namespace descent::nn {

/// Offers its input to a later layer, and adds that layer's gradient by it to its own.
class Fork final : public Layer {
 public:
  Matrix input() const { return input_; }
  const Graph::Node& described_input() const { return described_input_; }
  void set_bypassing_gradient(ConstMatrix gradient) { bypassing_gradient_ = gradient; }

  Matrix forward(Matrix input, const Pass&) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;
  Graph::Node describe(const Graph::Node& input, Graph&) override;

 private:
  Matrix input_;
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
