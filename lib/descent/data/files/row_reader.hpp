#pragma once

#include <string_view>
#include <vector>

namespace descent {

/// One row of a file. The cells are valid until the next is read.
struct Record {
  std::vector<std::string_view> cells;
  /// The columns after `cells`, in a format that stores numbers.
  std::vector<double> numbers;
  /// The line where it starts, or in a binary file its place; from 1.
  std::size_t line = 0;
};

/// The rows of one file, each with a cell or a number for every column.
class RowReader {
 public:
  virtual ~RowReader() = default;

  /// False at the end.
  virtual bool next(Record& record) = 0;
  /// How many rows of empty cells were skipped above the last row that was read.
  virtual std::size_t empty_rows() const { return 0; }
};

}  // namespace descent
