#include "descent/nn/trend_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "descent/linalg/solvers.hpp"

namespace descent::nn {
namespace {

using Doubles = std::vector<double>;

/// The pieces of a polyline through a number, from the lowest.
constexpr std::size_t segments = 4;
constexpr double penalty = 1e-3;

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

/// Centres a column by the rows' weights, and multiplies each row by the root of its weight. Plain
/// least squares on such columns are weighted least squares. Returns the column's length.
double centre(std::span<double> column, std::span<const float> weights) {
  const double mean = std::inner_product(column.begin(), column.end(), weights.begin(), 0.0) /
                      std::accumulate(weights.begin(), weights.end(), 0.0);
  std::ranges::transform(column, weights, column.begin(),
                         [&](double x, double weight) { return (x - mean) * std::sqrt(weight); });
  return std::sqrt(std::inner_product(column.begin(), column.end(), column.begin(), 0.0));
}

/// For each number, its part within each segment.
struct SegmentFeatures {
  /// One after the other, centred and scaled to a length of 1.
  Doubles columns{};
  /// Before that scaling.
  Doubles lengths{};
  /// By how much the other columns inflate the variance of each one's slope. In one year of dates,
  /// the seasons nearly span the time, and its slope then says nothing about the next year.
  Doubles inflations{};
};

SegmentFeatures segment_features(const Batch& sample, const std::vector<bool>& has_trend) {
  const std::size_t rows = sample.rows();
  SegmentFeatures features{Doubles(sample.numbers.cols * segments * rows)};
  Doubles column(rows);
  for (std::size_t col = 0; col < sample.numbers.cols; ++col) {
    for (std::size_t row = 0; row < rows; ++row) {
      column[row] = sample.numbers(row, col);
    }
    const auto ends = has_trend[col] ? segment_ends(column) : single_segment(column);
    for (std::size_t segment = 0; segment < segments; ++segment) {
      const std::span part =
          std::span(features.columns).subspan(features.lengths.size() * rows, rows);
      std::ranges::transform(column, part.begin(), [&](double x) {
        return std::clamp(x, ends.at(segment), ends.at(segment + 1)) - ends.at(segment);
      });
      const double length = features.lengths.emplace_back(centre(part, sample.weights));
      std::ranges::transform(part, part.begin(),
                             [&](double x) { return length > 0 ? x / length : 0; });
    }
  }
  // That takes time in the cube of the columns.
  constexpr std::size_t max_checked = 1000;
  features.inflations = features.lengths.size() <= max_checked
                            ? ridge_variances(features.columns, rows, penalty)
                            : Doubles(features.lengths.size(), 1);
  return features;
}

/// By ridge regression. A slope within three standard errors of zero is dropped, and others shrink:
/// b (1 - 9 se^2 / b^2).
Doubles significant_slopes(const SegmentFeatures& features, Doubles residuals,
                           std::span<const float> weights) {
  const std::size_t rows = residuals.size();
  centre(residuals, weights);
  Doubles slopes = ridge_regression(features.columns, residuals, penalty);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    for (std::size_t row = 0; row < rows; ++row) {
      residuals[row] -= slopes[i] * features.columns[i * rows + row];
    }
  }
  // Unequal weights leave fewer effective rows, so each residual counts by its weight once more.
  double noise = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    noise += weights[row] * residuals[row] * residuals[row] / static_cast<double>(rows);
  }
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const double signal = slopes[i] * slopes[i];
    const double least = 9 * noise * std::max(features.inflations[i], 1.0);
    slopes[i] = signal > least ? slopes[i] * (1 - least / signal) / features.lengths[i] : 0;
  }
  return slopes;
}

}  // namespace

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
  const SegmentFeatures features = segment_features(sample, has_trend);
  for (std::size_t output = 0; output < slopes.rows; ++output) {
    Doubles targets(sample.rows());
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      targets[row] = sample.targets(row, output % sample.targets.cols);
    }
    // The features are centred over all rows, so a target that some lack gets no trend.
    const bool is_whole =
        std::ranges::none_of(targets, [](double target) { return std::isnan(target); });
    const Doubles fitted = is_whole
                               ? significant_slopes(features, std::move(targets), sample.weights)
                               : Doubles(features.lengths.size());
    for (std::size_t i = 0; i < slopes.cols; ++i) {
      const std::size_t outer = i / 2 * segments + (i % 2 == 0 ? 0 : segments - 1);
      slopes(output, i) = has_trend[i / 2] ? static_cast<float>(fitted[outer]) : 0;
    }
  }
}

}  // namespace descent::nn
