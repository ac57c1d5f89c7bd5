#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/matrix.hpp"

namespace descent {

/// The quantile of the sorted numbers at the level `share`, interpolated as in NumPy.
double quantile_of(std::span<const float> sorted, double share);

/// A rising, piecewise-linear map that gives numbers about a standard normal distribution.
struct NormalScores {
  /// There are either no knots or at least two.
  std::vector<float> knots;
  std::vector<float> scores;

  /// A knot's score is the normal quantile of its rank; equal numbers share their mean rank.
  /// Gives no knots unless some numbers differ.
  static NormalScores fit(std::span<const float> sorted);

  /// Normal scores stretch a short tail, and a network then learns to ignore them there. This
  /// function limits the slope of each bin beyond the quartiles to the map's average slope up to
  /// that bin, so a long tail is still compressed. Then it adds a knot at each end, so that a trend
  /// continues for a bounded distance.
  void straighten_tails();

  /// Replaces a column's numbers by their scores, which are constant beyond the knots.
  void apply(Matrix column) const;

  /// These two write and read the map in a model file. `count` is the number of knots.
  void append_to(std::vector<float>& floats) const;
  static NormalScores take_from(std::span<const float>& quantiles, std::int64_t count);
};

}  // namespace descent
