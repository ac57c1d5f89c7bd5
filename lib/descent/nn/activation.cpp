#include "descent/nn/activation.hpp"

namespace descent::nn {

Activation::Activation(Storage& storage, kernels::Activation function, std::size_t width)
    : function_(function), output_(storage.add_buffer(width)) {}

Matrix Activation::forward(Matrix input, const Pass& pass) {
  derivatives_ = input;
  const Matrix output = output_.rows(input.rows);
  pass.executor.activate(function_, {input, output});
  return output;
}

Matrix Activation::backward(Matrix gradient, const Pass& pass, bool) {
  pass.for_elements(kernels::MultiplyBy(), gradient, derivatives_);
  return gradient;
}

Graph::Node Activation::describe(const Graph::Node& input, Graph& graph) {
  return graph.activate(function_, input);
}

}  // namespace descent::nn
