#include "descent/nn/scale.hpp"

namespace descent::nn {

struct SetToProduct {
  DESCENT_HOST_DEVICE void operator()(float& y, float x, float weight) const { y = x * weight; }
};

Scale::Scale(Storage& storage, const std::string& name, std::size_t width)
    : weight_(storage.add_weight(name + ".weight", {width}, init::Constant{1})),
      output_(storage.add_buffer(width)) {}

Matrix Scale::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  pass.for_elements(SetToProduct(), output, input, weight_.in_every_row());
  return output;
}

Matrix Scale::backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) {
  pass.sum_over_rows(weight_, kernels::Times(), gradient, input_);
  if (wants_input_gradient) {
    pass.for_elements(kernels::MultiplyBy(), gradient, weight_.in_every_row());
  }
  return gradient;
}

Graph::Node Scale::describe(const Graph::Node& input, Graph& graph) {
  return graph.multiply(input, graph.weight(weight_));
}

}  // namespace descent::nn
