#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/matrix.hpp"

namespace descent {

/// The number that `share` of the sorted ones lie below, interpolated as NumPy does.
double quantile_of(std::span<const float> sorted, double share);

/// A rising, piecewise-linear map that gives numbers about a standard normal distribution.
struct NormalScores {
  /// None, or at least two.
  std::vector<float> knots;
  std::vector<float> scores;

  /// A knot's score is the normal quantile of its rank; equal numbers share their mean rank.
  /// Gives no knots unless some numbers differ.
  static NormalScores fit(std::span<const float> sorted);

  /// Normal scores stretch a short tail, where a network then learns to ignore them. This makes no
  /// bin beyond the quartiles steeper than the map is on average up to it, so a long tail is still
  /// compressed. Then it adds a knot at each end, so that a trend goes on for a bounded distance.
  void straighten_tails();

  /// Replaces a column's numbers by their scores, which are constant beyond the knots.
  void apply(Matrix column) const;

  /// For a model file. `count` is that of the knots.
  void append_to(std::vector<float>& floats) const;
  static NormalScores take_from(std::span<const float>& quantiles, std::int64_t count);
};

}  // namespace descent
