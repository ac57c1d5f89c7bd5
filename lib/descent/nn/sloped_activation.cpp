#include "descent/nn/sloped_activation.hpp"

namespace descent::nn {

SlopedActivation::SlopedActivation(Storage& storage, const std::string& name,
                                   kernels::Activation function, std::size_t width)
    : function_(function),
      slope_(storage.add_weight(name + ".slope", {width}, init::Constant{})),
      plain_(storage.add_buffer(width)),
      output_(storage.add_buffer(width)) {}

Matrix SlopedActivation::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix plain = plain_.rows(input.rows);
  const Matrix output = output_.rows(input.rows);
  pass.for_strips(input.cols, [&](std::size_t first, std::size_t count) {
    kernels::activate(function_, input.col_range(first, count), plain.col_range(first, count));
  });
  pass.for_elements([](float& y, float x, float f, float slope) { y = f + slope * (x - f); },
                    output, input, plain, slope_.in_every_row());
  return output;
}

Matrix SlopedActivation::backward(Matrix gradient, const Pass& pass, bool) {
  const Matrix plain = plain_.rows(gradient.rows);
  pass.sum_over_rows(
      slope_, [](float dy, float x, float f) { return dy * (x - f); }, gradient, input_, plain);
  pass.for_elements([](float& copy, float dy) { copy = dy; }, plain, gradient);
  pass.for_strips(plain.cols, [&](std::size_t first, std::size_t count) {
    kernels::scale_by_slope(function_, input_.col_range(first, count),
                            plain.col_range(first, count));
  });
  pass.for_elements([](float& dy, float df, float slope) { dy = df + slope * (dy - df); }, gradient,
                    plain, slope_.in_every_row());
  return gradient;
}

Graph::Node SlopedActivation::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node plain = graph.activate(function_, input);
  const Graph::Node rest = graph.subtract(input, plain);
  return graph.add(plain, graph.multiply(rest, graph.weight(slope_)));
}

}  // namespace descent::nn
