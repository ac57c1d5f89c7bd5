#pragma once

#include "descent/core/error.hpp"
#include "descent/nn/graph.hpp"
#include "descent/nn/pass.hpp"

namespace descent::nn {

/// A layer of a network, which maps a matrix of input rows to a matrix of output rows. Both
/// `forward` and `backward` may work in place on the matrix that they are given.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual Matrix forward(Matrix input, const Pass& pass) = 0;

  /// `gradient` is the loss's gradient with respect to the output of the latest `forward`. This
  /// sets the gradients of the trained weights. If `wants_input_gradient` is set, it also returns
  /// the gradient with respect to that call's input.
  virtual Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) = 0;

  /// Adds to the graph what `forward` does outside training, with the weights as they are now. A
  /// layer that leaves this out cannot be exported.
  virtual Graph::Node describe(const Graph::Node& /*input*/, Graph& /*graph*/) {
    throw InputError(
        "this model has a layer of your own without `describe`, which an export needs");
  }
};

}  // namespace descent::nn
