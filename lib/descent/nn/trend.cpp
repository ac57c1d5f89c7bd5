#include "descent/nn/trend.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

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

namespace {

using Doubles = std::vector<double>;

/// The pieces of a polyline through a number, from the lowest.
constexpr std::size_t segments = 4;

/// At the quartiles, but so that each outer segment has a length if there are three values.
std::array<double, segments + 1> segment_ends(Doubles numbers) {
  std::ranges::sort(numbers);
  const double low =
      *std::min(std::ranges::upper_bound(numbers, numbers.front()), numbers.end() - 1);
  const double high =
      *(std::max(std::ranges::lower_bound(numbers, numbers.back()), numbers.begin() + 1) - 1);
  std::array<double, segments + 1> ends{};
  for (std::size_t end = 1; end < segments; ++end) {
    ends.at(end) = std::min(std::max(numbers[numbers.size() * end / segments], low), high);
  }
  ends.front() = numbers.front();
  ends.back() = numbers.back();
  return ends;
}

/// A flag, a sine or a cosine is one straight segment, or none if it hardly varies.
std::array<double, segments + 1> single_segment(const Doubles& numbers) {
  const auto [low, high] = std::ranges::minmax(numbers);
  std::array<double, segments + 1> ends{};
  ends.fill(high - low > 0.5 ? high : low);
  ends.front() = low;
  return ends;
}

/// For each number, its centred part within each segment.
std::vector<Doubles> segment_features(ConstMatrix numbers, const std::vector<bool>& has_trend) {
  std::vector<Doubles> features;
  Doubles column(numbers.rows);
  for (std::size_t col = 0; col < numbers.cols; ++col) {
    for (std::size_t row = 0; row < numbers.rows; ++row) {
      column[row] = numbers(row, col);
    }
    const auto ends = has_trend[col] ? segment_ends(column) : single_segment(column);
    for (std::size_t segment = 0; segment < segments; ++segment) {
      Doubles& part = features.emplace_back(column);
      std::ranges::transform(part, part.begin(), [&](double x) {
        return std::clamp(x, ends.at(segment), ends.at(segment + 1)) - ends.at(segment);
      });
      const double mean =
          std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
      std::ranges::transform(part, part.begin(), [&](double x) { return x - mean; });
    }
  }
  return features;
}

double dot_of(const Doubles& left, const Doubles& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// By coordinate descent. The penalty is relative to each feature's variance. A slope within three
/// standard errors of zero is dropped, and others shrink: b (1 - 9 se^2 / b^2).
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
  const double noise = dot_of(residuals, residuals) / static_cast<double>(residuals.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const double signal = slopes[i] * slopes[i] * squares[i];
    slopes[i] *= signal > 9 * noise ? 1 - 9 * noise / signal : 0;
  }
  return slopes;
}

}  // namespace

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
  const std::vector<Doubles> features = segment_features(sample.numbers, has_trend);
  for (std::size_t output = 0; output < slopes.rows; ++output) {
    Doubles targets(sample.rows());
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      targets[row] = sample.targets(row, output % sample.targets.cols);
    }
    const Doubles fitted = ridge_regression(features, std::move(targets));
    for (std::size_t i = 0; i < slopes.cols; ++i) {
      const std::size_t outer = i / 2 * segments + (i % 2 == 0 ? 0 : segments - 1);
      slopes(output, i) = has_trend[i / 2] ? static_cast<float>(fitted[outer]) : 0;
    }
  }
}

}  // namespace descent::nn
