#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/features/quantiles.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// A number x is encoded as (x - center) / scale, and then mapped by `scores` if that has knots.
struct NumberEncoding {
  /// A column that varies less counts as constant, and keeps a scale of 1.
  static constexpr double min_scale = 1e-30;

  std::string name;
  double center = 0;
  double scale = 1;
  /// Stands in for a missing number.
  double fill = 0;
  /// Whether an extra input tells the model that the number was missing.
  bool flagged = false;
  NormalScores scores = {};

  /// A cell becomes (cell - shift) * factor, or `fill` if it is missing.
  struct InFloats {
    float shift;
    float factor;
    float fill;
  };

  /// For the cells of a column that has this Column::offset.
  InFloats in_floats(double column_offset) const {
    return {.shift = static_cast<float>(center - column_offset),
            .factor = static_cast<float>(1 / scale),
            .fill = static_cast<float>((fill - center) / scale)};
  }

  static std::vector<NumberEncoding> fit(const RowSet& rows,
                                         const std::vector<const Column*>& columns,
                                         Normalize normalize);
  /// `to_value` appends the knots and scores to `quantiles`, and `from_value` takes them off its
  /// front. A column that has knots puts its other numbers there too, and its Value is only its
  /// name. Otherwise a wide ensemble's encoders would take longer to parse than all its weights
  /// take to read.
  Value to_value(std::vector<float>& quantiles) const;
  static NumberEncoding from_value(const Value& value, std::span<const float>& quantiles);
};

}  // namespace descent
