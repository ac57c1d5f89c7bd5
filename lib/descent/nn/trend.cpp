#include "descent/nn/trend.hpp"

#include <algorithm>

#include "descent/kernels/product.hpp"

namespace descent::nn {

struct ClampToRange {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> output,
                                      std::span<float> excess, std::span<const float> input,
                                      ConstMatrix range) const {
    lanes.each(input.size(), [&](std::size_t col) {
      const float width = range(col, 1) - range(col, 0);
      output[col] = std::min(std::max(input[col], range(col, 0)), range(col, 1));
      const float beyond = input[col] - output[col];
      excess[2 * col] = std::max(std::min(beyond, 0.0F), -width);
      excess[2 * col + 1] = std::min(std::max(beyond, 0.0F), width);
    });
  }
};

Clamp::Clamp(Storage& storage, std::size_t inputs)
    : range_(storage.add_fitted(std::string(range_name), {inputs, 2})),
      output_(storage.add_buffer(inputs)),
      excess_(storage.add_buffer(2 * inputs)) {}

Matrix Clamp::forward(Matrix input, const Pass& pass) {
  const Matrix output = output_.rows(input.rows);
  pass.for_rows(input.cols, ClampToRange(), output, excess_.rows(input.rows), read_only(input),
                kernels::whole(read_only(range_.value.matrix())));
  return output;
}

Graph::Node Clamp::describe(const Graph::Node& input, Graph& graph) {
  const ConstMatrix range = range_.value.matrix();
  const std::size_t inputs = range.rows;
  std::vector<float> lows;
  std::vector<float> highs;
  std::vector<float> least_excess;
  std::vector<float> most_excess;
  for (std::size_t col = 0; col < inputs; ++col) {
    const float width = highs.emplace_back(range(col, 1)) - lows.emplace_back(range(col, 0));
    least_excess.insert(least_excess.end(), {-width, 0});
    most_excess.insert(most_excess.end(), {0, width});
  }
  const auto constant = [&](const std::vector<float>& values, std::size_t cols) {
    return graph.matrix(range_.name, {values.data(), values.size() / cols, cols, cols});
  };
  Graph::Node clamped = graph.clamp(input, constant(lows, inputs), constant(highs, inputs));
  const Graph::Node beyond = graph.reshape(graph.subtract(input, clamped), {inputs, 1});
  described_excess_ = graph.reshape(
      graph.clamp(beyond, constant(least_excess, 2), constant(most_excess, 2)), {2 * inputs});
  return clamped;
}

Trend::Trend(Storage& storage, const Clamp& clamp, std::size_t outputs)
    : clamp_(clamp),
      slope_(storage.add_fitted(std::string(slope_name), {outputs, clamp.excess_.width})) {}

Matrix Trend::forward(Matrix input, const Pass& pass) {
  kernels::Product product{clamp_.excess_.rows(input.rows),
                           kernels::transposed(slope_.value.matrix()), input};
  product.accumulate = true;
  pass.executor.multiply(product);
  return input;
}

Graph::Node Trend::describe(const Graph::Node& input, Graph& graph) {
  return graph.affine(clamp_.described_excess_, graph.weight(slope_), input);
}

}  // namespace descent::nn
