#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "descent/core/batch.hpp"
#include "descent/core/log.hpp"
#include "descent/core/value.hpp"
#include "descent/data/options.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// A number x is encoded as (x - center) / scale.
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
};

/// A category's code is its place in `categories`, which are sorted.
struct CategoryEncoding {
  std::string name;
  std::vector<std::string> categories;
  /// Whether a missing cell has a code of its own, after the others.
  bool missing = false;

  std::size_t codes() const { return categories.size() + (missing ? 1 : 0); }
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
  Task task() const { return classes_.empty() ? Task::regression : Task::classification; }
  /// The labels as written, sorted (as numbers if all are numbers). Empty for regression.
  const std::vector<std::string>& classes() const { return classes_; }
  std::vector<std::string> target_names() const;

  /// Regression targets are standardised for training; this gives back their own units.
  double decode_target(std::size_t column, double encoded) const {
    return encoded * targets_[column].scale + targets_[column].center;
  }
  double target_scale(std::size_t column) const { return targets_[column].scale; }

  const std::vector<NumberEncoding>& numbers() const { return numbers_; }
  const std::vector<CategoryEncoding>& categories() const { return categories_; }
  /// Of a target of classes, only the name counts.
  const std::vector<NumberEncoding>& targets() const { return targets_; }
  /// The config's `data.missing`, which later tables must be read with too.
  const std::vector<std::string>& missing_markers() const { return missing_markers_; }

 private:
  std::vector<NumberEncoding> numbers_;
  std::vector<CategoryEncoding> categories_;
  std::vector<NumberEncoding> targets_;
  std::vector<std::string> classes_;
  std::vector<std::string> missing_markers_;
};

}  // namespace descent
