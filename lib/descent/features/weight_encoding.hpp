#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "descent/table/split/row_set.hpp"

namespace descent {

/// A row's weight is (its cell in `column`) * (its class's weight) / mean.
struct WeightEncoding {
  /// The name of the weight column. It is empty if there is none.
  std::string column;
  /// Stands in for the column in a file that lacks it.
  double fill = 1;
  /// In the order of the classes; empty if they weigh the same.
  std::vector<double> classes;
  double mean = 1;
  /// Whether all metrics use the weight column, and not only the loss.
  bool in_metrics = true;

  /// Returns a row's cell of the weight column, or 1 if `weights` is null.
  double of_row(const Column* weights, std::span<const float> cells) const {
    const double cell = weights != nullptr ? weights->value_in(cells) : 1;
    return std::isnan(cell) ? fill : cell;
  }

  /// Weights whose mean over the rows is 1. `labels` are the encoder's classes.
  static WeightEncoding fit(const RowSet& rows, const std::vector<std::string>& labels,
                            const ClassWeights& wanted);
  Value to_value() const;
  static WeightEncoding from_value(const Value& value);
};

}  // namespace descent
