#include "descent/nn/layer_norm.hpp"

#include <cmath>

namespace descent::nn {

/// Also stores the factor that it scaled by.
struct StandardizeRow {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> x,
                                      std::span<float> stored) const {
    const auto count = static_cast<float>(x.size());
    const float mean = lanes.sum(x.size(), [=](std::size_t i) { return x[i]; }) / count;
    const float squares =
        lanes.sum(x.size(), [=](std::size_t i) { return (x[i] - mean) * (x[i] - mean); });
    const float factor = 1 / std::sqrt(squares / count + LayerNorm::epsilon);
    lanes.set(x, [=](std::size_t i) { return (x[i] - mean) * factor; });
    lanes.set(stored, [=](std::size_t) { return factor; });
  }
};

/// With z standardised: dx = factor * (dz - mean(dz) - z * mean(dz * z)).
struct UndoStandardizing {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> dz,
                                      std::span<const float> z,
                                      std::span<const float> stored) const {
    const auto count = static_cast<float>(z.size());
    const float factor = stored[0];
    const float shift = lanes.sum(z.size(), [=](std::size_t i) { return dz[i]; }) / count;
    const float stretch = lanes.sum(z.size(), [=](std::size_t i) { return dz[i] * z[i]; }) / count;
    lanes.set(dz, [=](std::size_t i) { return factor * (dz[i] - shift - z[i] * stretch); });
  }
};

LayerNorm::LayerNorm(Storage& storage, const std::string& name, std::size_t width)
    : weight_(storage.add_weight(name + ".weight", {width}, init::Constant{1})),
      bias_(storage.add_weight(name + ".bias", {width}, init::Constant{})),
      factors_(storage.add_buffer(1)),
      output_(storage.add_buffer(width)) {}

Matrix LayerNorm::forward(Matrix input, const Pass& pass) {
  standard_ = input;
  pass.for_rows(input.cols, StandardizeRow(), input, factors_.rows(input.rows));
  const Matrix output = output_.rows(input.rows);
  pass.for_elements(kernels::Affine(), output, input, weight_.in_every_row(), bias_.in_every_row());
  return output;
}

Matrix LayerNorm::backward(Matrix gradient, const Pass& pass, bool) {
  pass.sum_over_rows(weight_, kernels::Times(), gradient, standard_);
  pass.sum_over_rows(bias_, kernels::Itself(), gradient);
  pass.for_elements(kernels::MultiplyBy(), gradient, weight_.in_every_row());
  pass.for_rows(gradient.cols, UndoStandardizing(), gradient, standard_,
                read_only(factors_.rows(gradient.rows)));
  return gradient;
}

Graph::Node LayerNorm::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node weight = graph.weight(weight_);
  return graph.layer_norm(input, weight, graph.weight(bias_), epsilon);
}

}  // namespace descent::nn
