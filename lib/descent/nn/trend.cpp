#include "descent/nn/trend.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "descent/kernels/product.hpp"

namespace descent::nn {
namespace {

using Doubles = std::vector<double>;

/// For each number its part below its mean and its part above, each centred.
std::vector<Doubles> hinge_features(ConstMatrix numbers) {
  const auto centre = [](Doubles& column) {
    const double mean =
        std::accumulate(column.begin(), column.end(), 0.0) / static_cast<double>(column.size());
    std::ranges::transform(column, column.begin(), [&](double x) { return x - mean; });
  };
  std::vector<Doubles> features;
  for (std::size_t col = 0; col < numbers.cols; ++col) {
    Doubles below(numbers.rows);
    for (std::size_t row = 0; row < numbers.rows; ++row) {
      below[row] = numbers(row, col);
    }
    centre(below);
    Doubles above = below;
    std::ranges::transform(below, below.begin(), [](double x) { return std::min(x, 0.0); });
    std::ranges::transform(above, above.begin(), [](double x) { return std::max(x, 0.0); });
    centre(features.emplace_back(std::move(below)));
    centre(features.emplace_back(std::move(above)));
  }
  return features;
}

double dot_of(const Doubles& left, const Doubles& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// By coordinate descent. The penalty is relative to each feature's variance.
Doubles ridge_regression(const std::vector<Doubles>& features, Doubles residuals) {
  constexpr int sweeps = 40;
  constexpr double penalty = 1e-3;
  Doubles squares(features.size());
  std::ranges::transform(features, features, squares.begin(), dot_of);
  Doubles slopes(features.size());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t i = 0; i < features.size(); ++i) {
      const double gain = squares[i] > 0 ? dot_of(features[i], residuals) / squares[i] : 0;
      const double change = (gain - penalty * slopes[i]) / (1 + penalty);
      slopes[i] += change;
      std::ranges::transform(residuals, features[i], residuals.begin(),
                             [&](double rest, double x) { return rest - change * x; });
    }
  }
  return slopes;
}

}  // namespace

Clamp::Clamp(Storage& storage, std::size_t inputs)
    : range_(storage.add_fitted(std::string(range_name), {inputs, 2})),
      output_(storage.add_buffer(inputs)),
      excess_(storage.add_buffer(2 * inputs)) {}

Matrix Clamp::forward(Matrix input, const Pass&) {
  const Matrix output = output_.rows(input.rows);
  const Matrix excess = excess_.rows(input.rows);
  const ConstMatrix range = range_.value.matrix();
  for (std::size_t row = 0; row < input.rows; ++row) {
    for (std::size_t col = 0; col < input.cols; ++col) {
      const float width = range(col, 1) - range(col, 0);
      output(row, col) = std::min(std::max(input(row, col), range(col, 0)), range(col, 1));
      const float beyond = input(row, col) - output(row, col);
      excess(row, 2 * col) = std::max(std::min(beyond, 0.0F), -width);
      excess(row, 2 * col + 1) = std::min(std::max(beyond, 0.0F), width);
    }
  }
  return output;
}

Graph::Node Clamp::describe(const Graph::Node& input, Graph& graph) {
  const ConstMatrix range = range_.value.matrix();
  std::vector<std::array<float, 4>> knots(range.rows);
  std::vector<std::array<float, 8>> excesses(range.rows);
  std::vector<Polyline> clamps;
  std::vector<Polyline> lines;
  for (std::size_t col = 0; col < range.rows; ++col) {
    const float width = range(col, 1) - range(col, 0);
    knots[col] = {range(col, 0) - width, range(col, 0), range(col, 1), range(col, 1) + width};
    excesses[col] = {-width, 0, 0, 0, 0, 0, 0, width};
    clamps.push_back({range.row(col), {&range(col, 0), 2, 1, 1}});
    lines.push_back({knots[col], {excesses[col].data(), 4, 2, 2}});
  }
  described_excess_ = graph.reshape(graph.interpolate(input, lines), {2 * range.rows});
  return graph.reshape(graph.interpolate(input, clamps), {range.rows});
}

Trend::Trend(Storage& storage, const Clamp& clamp, std::size_t outputs)
    : clamp_(clamp),
      slope_(storage.add_fitted(std::string(slope_name), {outputs, clamp.excess_.width})) {}

Matrix Trend::forward(Matrix input, const Pass& pass) {
  kernels::Product product{clamp_.excess_.rows(input.rows),
                           kernels::transposed(slope_.value.matrix()), input};
  product.accumulate = true;
  kernels::multiply(product, pass.team);
  return input;
}

Graph::Node Trend::describe(const Graph::Node& input, Graph& graph) {
  return graph.affine(clamp_.described_excess_, graph.weight(slope_), input);
}

void fit_ranges(ConstMatrix numbers, Matrix ranges) {
  // So that a range, with its width added at each end, is finite.
  constexpr float largest = std::numeric_limits<float>::max() / 8;
  for (std::size_t col = 0; col < numbers.cols; ++col) {
    float low = largest;
    float high = -largest;
    for (std::size_t row = 0; row < numbers.rows; ++row) {
      low = std::min(low, std::max(numbers(row, col), -largest));
      high = std::max(high, std::min(numbers(row, col), largest));
    }
    ranges(col, 0) = low;
    ranges(col, 1) = std::max(high, low + 1e-3F * (1 + std::abs(low)));
  }
}

void fit_slopes(const Batch& sample, const std::vector<bool>& has_trend, Matrix slopes) {
  const std::vector<Doubles> features = hinge_features(sample.numbers);
  for (std::size_t output = 0; output < slopes.rows; ++output) {
    Doubles targets(sample.rows());
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      targets[row] = sample.targets(row, output);
    }
    const Doubles fitted = ridge_regression(features, std::move(targets));
    for (std::size_t i = 0; i < fitted.size(); ++i) {
      slopes(output, i) = has_trend[i / 2] ? static_cast<float>(fitted[i]) : 0;
    }
  }
}

}  // namespace descent::nn
