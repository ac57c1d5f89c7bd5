#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "descent/core/batch.hpp"
#include "descent/core/log.hpp"
#include "descent/core/value.hpp"
#include "descent/data/options.hpp"
#include "descent/data/quantiles.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// A number x is encoded as (x - center) / scale, and then mapped by `scores` if that has knots.
struct NumberEncoding {
  /// A column that varies less counts as constant, and keeps a scale of 1.
  static constexpr double least_scale = 1e-30;

  std::string name;
  double center = 0;
  double scale = 1;
  /// Stands in for a missing number.
  double fill = 0;
  /// Whether an extra input tells the model that the number was missing.
  bool flagged = false;
  /// The training table's Column::offset. A table that shares it encodes to the same bits.
  double offset = 0;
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
};

/// A category's code is its place in `categories`, which are sorted.
struct CategoryEncoding {
  std::string name;
  std::vector<std::string> categories;
  /// Whether a missing cell has a code of its own, after the others.
  bool missing = false;
  /// Rare categories, sorted. They share a code, after that of a missing cell.
  std::vector<std::string> pooled = {};

  std::size_t codes() const {
    return categories.size() + (missing ? 1 : 0) + (pooled.empty() ? 0 : 1);
  }
  std::int32_t missing_code() const {
    return missing ? static_cast<std::int32_t>(categories.size()) : unseen_category;
  }
};

/// Unix seconds s are encoded as (s - center) / scale, and then for each period P as the sine and
/// the cosine of 2 pi (s mod P) / P. All of these are 0 for a missing date.
struct DateEncoding {
  std::string name;
  double center = 0;
  double scale = 1;
  /// In seconds: those of a year, a week and a day over which the training rows vary.
  std::vector<double> periods = {};
  /// Whether a last input tells the model that the date was missing.
  bool flagged = false;
  /// If not, s is first rounded down to midnight UTC.
  bool has_time = false;

  std::size_t inputs() const { return 1 + 2 * periods.size() + (flagged ? 1 : 0); }
};

/// A row counts (its cell in `column`) * (its class's weight) / mean.
struct WeightEncoding {
  /// Empty if there is none.
  std::string column;
  /// Stands in for the column in a file that lacks it.
  double fill = 1;
  /// In the order of the classes; empty if they weigh the same.
  std::vector<double> classes;
  double mean = 1;
};

/// What was learnt from the training rows about turning a table's cells into a network's inputs
/// and targets. Columns are known by name, so it fits any table that has them.
class Encoder {
 public:
  static Encoder fit(const Table& table, std::span<const std::uint32_t> train_rows,
                     const DataOptions& options, Log& log);

  Value to_value() const;
  /// Throws InputError for anything that `to_value` could not have written.
  static Encoder from_value(const Value& value);

  RowShape shape() const;
  /// Never `automatic`.
  Task task() const { return task_; }
  /// The labels as written, sorted (as numbers if all are numbers). Empty for other tasks.
  const std::vector<std::string>& classes() const { return classes_; }
  std::vector<std::string> target_names() const;

  /// Regression targets are standardised for training; this gives back their own units.
  double decode_target(std::size_t column, double encoded) const {
    return encoded * targets_[column].scale + targets_[column].center;
  }
  double target_scale(std::size_t column) const { return targets_[column].scale; }

  const std::vector<NumberEncoding>& numbers() const { return numbers_; }
  const std::vector<CategoryEncoding>& categories() const { return categories_; }
  /// Of a target of classes or labels, only the name counts.
  const std::vector<NumberEncoding>& targets() const { return targets_; }
  const std::vector<DateEncoding>& dates() const { return dates_; }
  const WeightEncoding& weights() const { return weights_; }
  const Reading& reading() const { return reading_; }

 private:
  Task task_ = Task::regression;
  std::vector<NumberEncoding> numbers_;
  std::vector<DateEncoding> dates_;
  std::vector<CategoryEncoding> categories_;
  std::vector<NumberEncoding> targets_;
  std::vector<std::string> classes_;
  WeightEncoding weights_;
  Reading reading_;
};

}  // namespace descent
