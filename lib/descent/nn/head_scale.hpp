#pragma once

#include "descent/nn/layer.hpp"

namespace descent::nn {

/// y = x * weight[head]. The weights start at random, which is all that sets a network's heads
/// apart (as in TabM-mini: Gorishniy, Kotelnikov and Babenko, 2025). In training, each row goes
/// through one head, drawn anew at each step.
class HeadScale final : public Layer {
 public:
  /// `vectors` are the widths of the inputs side by side; an input's weights all start the same.
  /// `head` is read at each pass, and must outlive this.
  HeadScale(Storage& storage, const std::string& name, std::size_t heads, const Shape& vectors,
            const std::size_t& head);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  void scale(Matrix to, ConstMatrix from, const Pass& pass) const;

  const std::size_t& head_;
  const Weight& weight_;
  /// The head that each row went through.
  const Buffer& heads_;
  const Buffer& output_;
  ConstMatrix input_;
};

}  // namespace descent::nn
