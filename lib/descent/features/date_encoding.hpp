#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/table/options.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// Unix seconds s are encoded as (s - center) / scale, and then for each period P as the sine and
/// the cosine of 2 pi (s mod P) / P, and then perhaps as the day of the month. All of these are 0
/// for a missing date.
struct DateEncoding {
  std::string name;
  double center = 0;
  double scale = 1;
  /// The periods in seconds. A year, a week and a day are each included if the training rows vary
  /// over them.
  std::vector<double> periods = {};
  /// Whether (day - 16) / 9 is an input. That has a mean of about 0 and a standard deviation of
  /// about 1.
  bool has_day_of_month = false;
  /// Whether a last input tells the model that the date was missing.
  bool flagged = false;

  std::size_t inputs() const {
    return 1 + 2 * periods.size() + (has_day_of_month ? 1 : 0) + (flagged ? 1 : 0);
  }
  /// Writes `inputs()` numbers. NaN is a missing date.
  void encode(double seconds, float* encoded) const;

  static DateEncoding fit(const RowSet& rows, const Column& column, const DataOptions& options);
  Value to_value() const;
  static DateEncoding from_value(const Value& value);
};

}  // namespace descent
