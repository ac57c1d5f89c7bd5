#include "descent/nn/sloped_activation.hpp"

namespace descent::nn {

SlopedActivation::SlopedActivation(Storage& storage, const std::string& name,
                                   kernels::Activation function, std::size_t width)
    : function_(function),
      slope_(storage.add_weight(name + ".slope", {width}, init::Constant{})),
      output_(storage.add_buffer(width)),
      by_slopes_(storage.add_buffer(width)) {}

Matrix SlopedActivation::forward(Matrix input, const Pass& pass) {
  by_input_ = input;
  const Matrix output = output_.rows(input.rows);
  pass.executor.activate(function_, {.input = input,
                                     .output = output,
                                     .slopes = slope_.in_every_row(),
                                     .by_slopes = by_slopes_.rows(input.rows)});
  return output;
}

Matrix SlopedActivation::backward(Matrix gradient, const Pass& pass, bool) {
  pass.sum_over_rows(slope_, kernels::Times(), gradient, by_slopes_.rows(gradient.rows));
  pass.for_elements(kernels::MultiplyBy(), gradient, by_input_);
  return gradient;
}

Graph::Node SlopedActivation::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node plain = graph.activate(function_, input);
  const Graph::Node rest = graph.subtract(input, plain);
  return graph.add(plain, graph.multiply(rest, graph.weight(slope_)));
}

}  // namespace descent::nn
