#include "descent/nn/activation.hpp"

namespace descent::nn {

Activation::Activation(Storage& storage, kernels::Activation function, std::size_t width)
    : function_(function), output_(storage.add_buffer(width)) {}

Matrix Activation::forward(Matrix input, const Pass& pass) {
  derivatives_ = input;
  const Matrix output = output_.rows(input.rows);
  pass.for_strips(input.cols, [&](std::size_t first, std::size_t count) {
    kernels::activate(function_, {input.col_range(first, count), output.col_range(first, count)});
  });
  return output;
}

Matrix Activation::backward(Matrix gradient, const Pass& pass, bool) {
  pass.for_elements([](float& dy, float derivative) { dy *= derivative; }, gradient, derivatives_);
  return gradient;
}

Graph::Node Activation::describe(const Graph::Node& input, Graph& graph) {
  return graph.activate(function_, input);
}

}  // namespace descent::nn
