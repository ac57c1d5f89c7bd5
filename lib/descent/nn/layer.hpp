#pragma once

#include "descent/core/error.hpp"
#include "descent/nn/graph.hpp"
#include "descent/nn/pass.hpp"

namespace descent::nn {

/// Rows in, rows out. A layer may work in place on the matrix that it is handed, in either
/// direction.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual Matrix forward(Matrix input, const Pass& pass) = 0;

  /// From the loss's gradient by the last output: sets the gradients of the trained weights and, if
  /// `wants_input_gradient`, returns the gradient by the last input.
  virtual Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) = 0;

  /// Adds to the graph what `forward` does outside training, with the weights as they are now. A
  /// layer that leaves this out cannot be exported.
  virtual Graph::Node describe(const Graph::Node& /*input*/, Graph& /*graph*/) {
    throw InputError(
        "this model has a layer of your own without `describe`, which an export needs");
  }
};

}  // namespace descent::nn
