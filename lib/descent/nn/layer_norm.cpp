#include "descent/nn/layer_norm.hpp"

#include <cmath>

#include "descent/kernels/reduction.hpp"

namespace descent::nn {
namespace {

/// Returns the factor that it scaled by.
float standardise(std::span<float> x) {
  const auto count = static_cast<float>(x.size());
  const float mean =
      kernels::sum_in_lanes<float>(x.size(), [=](std::size_t i) { return x[i]; }) / count;
  const float squares = kernels::sum_in_lanes<float>(
      x.size(), [=](std::size_t i) { return (x[i] - mean) * (x[i] - mean); });
  const float factor = 1 / std::sqrt(squares / count + LayerNorm::epsilon);
  for (float& number : x) {
    number = (number - mean) * factor;
  }
  return factor;
}

/// With z standardised: dx = factor * (dz - mean(dz) - z * mean(dz * z)).
void undo_standardising(std::span<float> dz, std::span<const float> z, float factor) {
  const auto count = static_cast<float>(z.size());
  const float shift =
      kernels::sum_in_lanes<float>(z.size(), [=](std::size_t i) { return dz[i]; }) / count;
  const float stretch =
      kernels::sum_in_lanes<float>(z.size(), [=](std::size_t i) { return dz[i] * z[i]; }) / count;
  DESCENT_INDEPENDENT
  for (std::size_t i = 0; i < z.size(); ++i) {
    dz[i] = factor * (dz[i] - shift - z[i] * stretch);
  }
}

}  // namespace

LayerNorm::LayerNorm(Storage& storage, const std::string& name, std::size_t width)
    : weight_(storage.add_weight(name + ".weight", {width}, init::Constant{1})),
      bias_(storage.add_weight(name + ".bias", {width}, init::Constant{})),
      factors_(storage.add_buffer(1)),
      output_(storage.add_buffer(width)) {}

Matrix LayerNorm::forward(Matrix input, const Pass& pass) {
  standard_ = input;
  const Matrix factors = factors_.rows(input.rows);
  pass.for_rows(input.cols,
                [=](std::size_t row) { factors(row, 0) = standardise(input.row(row)); });
  const Matrix output = output_.rows(input.rows);
  pass.for_elements([](float& y, float z, float weight, float bias) { y = z * weight + bias; },
                    output, input, weight_.in_every_row(), bias_.in_every_row());
  return output;
}

Matrix LayerNorm::backward(Matrix gradient, const Pass& pass, bool) {
  pass.sum_over_rows(weight_, [](float dy, float z) { return dy * z; }, gradient, standard_);
  pass.sum_over_rows(bias_, [](float dy) { return dy; }, gradient);
  pass.for_elements([](float& dy, float weight) { dy *= weight; }, gradient,
                    weight_.in_every_row());
  const ConstMatrix factors = factors_.rows(gradient.rows);
  pass.for_rows(gradient.cols, [=, standard = standard_](std::size_t row) {
    undo_standardising(gradient.row(row), standard.row(row), factors(row, 0));
  });
  return gradient;
}

Graph::Node LayerNorm::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node weight = graph.weight(weight_);
  return graph.layer_norm(input, weight, graph.weight(bias_), epsilon);
}

}  // namespace descent::nn
