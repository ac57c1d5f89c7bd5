#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/codec.hpp"
#include "descent/core/tensor.hpp"

namespace descent {

enum class ColumnKind : std::uint8_t { numeric, categorical, date, ignored };
std::vector<std::string> choice_names(ColumnKind);

enum class Role : std::uint8_t { input, target };
std::vector<std::string> choice_names(Role);

/// One column of a file, as it was understood. A target of classes is categorical.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::numeric;
  Role role = Role::input;
  /// For people: why it is ignored, or its range or categories, and its missing cells.
  std::string note;

  /// Where its cell stands in a row of the table. An ignored column has no cell.
  std::size_t slot = 0;
  /// A number is its cell plus this, so that a float can tell 1700000001 from 1700000002.
  double offset = 0;
  /// What the cells of a categorical column index, in order of appearance.
  std::vector<std::string> categories;
};

/// How many rows came from each kind of file. They lie in the table in this order.
struct RowCounts {
  std::size_t train = 0;
  std::size_t validation = 0;
  std::size_t test = 0;

  std::size_t total() const { return train + validation + test; }
};

/// The cells of a run's files as one row-major block of floats; NaN is a missing cell. Nothing is
/// scaled or filled in, so that folds and trials can share one table and fit their own encoders.
class Table {
 public:
  /// `cells` has a row for each counted row, and a column for each column that is not ignored.
  Table(std::vector<Column> columns, RowCounts file_rows, Tensor cells);

  /// Every column of the file, in its order.
  const std::vector<Column>& columns() const { return columns_; }
  /// Throws InputError if there is none of that name.
  const Column& at(std::string_view name) const;
  /// In the file's order.
  std::vector<const Column*> select(Role role, ColumnKind kind) const;

  std::size_t rows() const { return file_rows_.total(); }
  const RowCounts& file_rows() const { return file_rows_; }
  std::span<const float> row(std::size_t index) const {
    return {cells_.data() + index * cells_.cols(), cells_.cols()};
  }

  /// A hash of all that training can see, to tell on resuming whether the data changed.
  std::uint64_t fingerprint() const;

 private:
  std::vector<Column> columns_;
  std::map<std::string, std::size_t, std::less<>> places_;
  RowCounts file_rows_;
  Tensor cells_;
};

}  // namespace descent
