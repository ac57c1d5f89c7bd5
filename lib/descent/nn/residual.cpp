#include "descent/nn/residual.hpp"

namespace descent::nn {

struct SetToSum {
  DESCENT_HOST_DEVICE void operator()(float& y, float x, float change) const { y = x + change; }
};

Matrix Fork::forward(Matrix input, const Pass&) {
  input_ = input;
  return input;
}

Matrix Fork::backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) {
  if (wants_input_gradient) {
    pass.for_elements(kernels::AddTo(), gradient, bypassing_gradient_);
  }
  return gradient;
}

Join::Join(Storage& storage, Fork& fork, std::size_t width)
    : fork_(fork),
      output_(storage.add_buffer(width)),
      gradient_copy_(storage.add_training_buffer(width)) {}

Matrix Join::forward(Matrix input, const Pass& pass) {
  const Matrix output = output_.rows(input.rows);
  pass.for_elements(SetToSum(), output, fork_.input(), input);
  return output;
}

Matrix Join::backward(Matrix gradient, const Pass& pass, bool) {
  fork_.set_bypassing_gradient(gradient);
  const Matrix copy = gradient_copy_.rows(gradient.rows);
  pass.for_elements(kernels::Assign(), copy, gradient);
  return copy;
}

Graph::Node Fork::describe(const Graph::Node& input, Graph&) {
  described_input_ = input;
  return input;
}

Graph::Node Join::describe(const Graph::Node& input, Graph& graph) {
  return graph.add(fork_.described_input(), input);
}

}  // namespace descent::nn
