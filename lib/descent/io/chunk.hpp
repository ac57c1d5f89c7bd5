#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descent/io/csv/csv_parser.hpp"
#include "descent/io/read_options.hpp"

namespace descent {

/// Where a row starts in its file, and in the file of its labels: its line, or in a binary file its
/// place. From 1.
struct RowLines {
  std::size_t line = 0;
  std::size_t label_line = 0;
};

/// The cells of some rows: what every source of a table delivers.
struct Chunk {
  std::size_t width = 0;
  /// For each column, or none if all are untyped. Reals and integers have their cells among
  /// `numbers`, where NaN is a missing cell.
  std::vector<CellType> types = {};
  /// For each row.
  std::vector<RowLines> lines = {};
  /// Row after row, each `width` long. The texts are borrowed.
  std::vector<std::string_view> texts = {};
  std::vector<double> numbers = {};
  /// For each record that is no row, such as one of totals, how many rows come before it.
  std::vector<std::uint32_t> skipped = {};
  /// What ended it early. It is for the reader to throw, after it has used the rows.
  std::exception_ptr failure = nullptr;
  // The texts lie in one of these, unless their source holds them.
  CsvPiece piece = {};
  std::deque<std::string> copies = {};
  std::shared_ptr<const void> owner = {};

  std::size_t rows() const { return lines.size(); }
  CellType type_of(std::size_t column) const {
    return column < types.size() ? types[column] : CellType::untyped;
  }
  bool stores_numbers(std::size_t column) const {
    return type_of(column) == CellType::real || type_of(column) == CellType::single ||
           type_of(column) == CellType::integer;
  }
  /// Adds a row that starts with these texts, and returns the numbers after those, which are 0.
  std::span<double> add_row(std::size_t line, std::span<const std::string_view> first_texts = {});
  /// A stored number is spelt out, which is slow.
  std::string_view text(std::size_t row, std::size_t column);
  void throw_failure() const {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
  /// Leaves only these rows, which must be in order.
  void keep(std::span<const std::uint32_t> kept);
};

/// One pass over a table.
class ChunkSource {
 public:
  virtual ~ChunkSource() = default;

  /// Fills an empty chunk from about so many bytes; false at the end.
  virtual bool fetch(Chunk& chunk, std::size_t bytes) = 0;
  /// Finds the cells of a fetched chunk, if `fetch` has left that to do. Threads may call it at
  /// once, also while another fetches.
  virtual void split(Chunk&) const {}
};

}  // namespace descent
