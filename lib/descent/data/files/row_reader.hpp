#pragma once

#include <memory>
#include <string>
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
  /// The same in the file of labels, if there is one.
  std::size_t label_line = 0;
  /// How many rows of empty cells were skipped just above it, or above the end.
  std::size_t empty_above = 0;
};

/// A record's `line` and `label_line`.
struct RowLines {
  std::size_t line = 0;
  std::size_t label_line = 0;
};

/// Whole rows of delimited text.
struct CsvPiece {
  std::string text;
  std::size_t first_line = 1;
};

class RowPieces;

/// The rows of one file, each with a cell or a number for every column.
class RowReader {
 public:
  virtual ~RowReader() = default;

  /// False at the end.
  virtual bool next(Record& record) = 0;
  /// Another way to read the same rows, or null. The two cannot be mixed.
  virtual RowPieces* pieces() { return nullptr; }
};

/// A file in pieces that threads can parse at once.
class RowPieces {
 public:
  virtual ~RowPieces() = default;

  /// Refills the piece with about so many bytes; false at the end.
  virtual bool cut(CsvPiece& piece, std::size_t bytes) = 0;
  /// Their cells stay valid until the piece is refilled.
  virtual std::unique_ptr<RowReader> rows_of(CsvPiece& piece) const = 0;
};

}  // namespace descent
