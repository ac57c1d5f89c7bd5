#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "descent/data/files/file_format.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

struct SniffedTable;

/// One pass over a file of named columns, whose rows all have a cell for each. The later stages
/// see only this, and nothing of how the file is stored. All text is valid UTF-8.
class TableFile {
 public:
  /// A pass over what `sniff` has seen. Logs nothing.
  explicit TableFile(FileFormat format);
  /// Sniffs and reads in one pass, so a pipe is neither copied nor held. `log` must outlive this.
  TableFile(const TableSource& source, const ReadOptions& options, Log& log,
            const ExpectedColumns& expected = {});
  /// Guesses everything and tells nobody.
  explicit TableFile(const std::filesystem::path& path);

  const FileFormat& format() const { return format_; }
  /// For messages: `-` is "stdin".
  const std::string& path() const { return path_; }
  const std::vector<std::string>& names() const { return format_.names; }
  bool is_unnamed(std::size_t column) const { return format_.unnamed[column]; }

  /// Moves to the next row; false at the end.
  bool next() {
    return rows_asked_++ < format_.most_rows &&
           (readers_.size() == 1 ? readers_[0]->next(record_) : next_with_labels());
  }
  /// Valid until the next row. A stored number is spelt out, which is slow.
  std::string_view cell(std::size_t column) const {
    return holds_numbers(column) ? spell(column) : record_.cells[slots_[column]];
  }
  /// Whether the file stores the column as numbers: .npy, IDX, and the features of LIBSVM.
  bool holds_numbers(std::size_t column) const { return stores_number_[column] != 0; }
  /// Of a column that holds numbers. Finite, or NaN for a missing cell.
  double number(std::size_t column) const { return record_.numbers[slots_[column]]; }
  const Record& record() const { return record_; }
  /// "rows.csv:12: column 3 ('age')".
  std::string where(std::size_t column, RowLines lines) const;

  /// The rows in pieces, in place of `next`. Null unless they are all of one delimited text.
  RowPieces* pieces() const {
    const bool is_whole = readers_.size() == 1 && format_.most_rows == SIZE_MAX;
    return is_whole ? readers_[0]->pieces() : nullptr;
  }

 private:
  explicit TableFile(SniffedTable table);
  bool next_with_labels();
  std::string_view spell(std::size_t column) const;

  FileFormat format_;
  std::string path_;
  std::vector<std::unique_ptr<RowReader>> readers_;
  std::size_t rows_asked_ = 0;
  Record record_;
  Record labels_;
  std::vector<std::uint8_t> stores_number_;
  /// Each column's place among the record's cells, or among its numbers.
  std::vector<std::size_t> slots_;
  mutable std::vector<std::string> spelt_;
};

}  // namespace descent
