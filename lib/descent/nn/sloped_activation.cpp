#include "descent/nn/sloped_activation.hpp"

#include <functional>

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
  pass.for_strips(input.cols, [&](std::size_t first, std::size_t count) {
    kernels::activate(function_,
                      {.input = input.col_range(first, count),
                       .output = output.col_range(first, count),
                       .slopes = slope_.in_every_row().col_range(first, count),
                       .by_slopes = by_slopes_.rows(input.rows).col_range(first, count)});
  });
  return output;
}

Matrix SlopedActivation::backward(Matrix gradient, const Pass& pass, bool) {
  pass.sum_over_rows(slope_, std::multiplies(), gradient, by_slopes_.rows(gradient.rows));
  pass.for_elements([](float& dy, float derivative) { dy *= derivative; }, gradient, by_input_);
  return gradient;
}

Graph::Node SlopedActivation::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node plain = graph.activate(function_, input);
  const Graph::Node rest = graph.subtract(input, plain);
  return graph.add(plain, graph.multiply(rest, graph.weight(slope_)));
}

}  // namespace descent::nn
