#pragma once

#include <vector>

#include "descent/data/files/table_file.hpp"
#include "descent/data/raw_row.hpp"

namespace descent {

/// The rows of a file, seen through a table's columns. Columns are matched by name, so the file may
/// order them otherwise and have more.
class FileRows {
 public:
  /// Throws InputError if the file lacks an input or a target. The file must outlive this.
  FileRows(TableFile& file, const TableLayout& layout);

  /// Moves to the next row that has every target of the table; false at the end.
  bool next(const CellParser& parser);
  const RawRow& row() const { return row_; }
  const ColumnPlaces& places() const { return places_; }
  /// How many rows were passed over so far for want of a target.
  std::size_t dropped() const { return dropped_; }

 private:
  struct Link {
    std::size_t column = 0;
    std::size_t place = 0;
  };

  bool has_targets(const CellParser& parser) const;

  TableFile* file_;
  ColumnPlaces places_;
  RawRow row_;
  std::vector<Link> texts_;
  std::vector<Link> numbers_;
  std::vector<Link> targets_;
  std::vector<Link> weights_;
  std::size_t dropped_ = 0;
};

}  // namespace descent
