#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "descent/data/cell.hpp"
#include "descent/data/files/table_file.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// The rows of a file that have a target, seen through the table's columns. Columns are matched by
/// name, so the file may order them otherwise and have more.
class LabelledRows {
 public:
  /// Throws InputError if the file lacks a column that is not ignored.
  LabelledRows(const std::filesystem::path& path, const std::vector<Column>& columns,
               const CellParser& parser);

  /// Moves to the next row; false at the end.
  bool next();
  /// How many rows were passed over so far for want of a target.
  std::size_t dropped() const { return dropped_; }

  // `column` is a place among the table's columns, and not that of an ignored one.
  std::string_view text(std::size_t column) const { return file_.cell(places_[column]); }
  Cell cell(std::size_t column) const { return parser_->parse(text(column)); }
  std::string where(std::size_t column) const { return file_.where(places_[column]); }

 private:
  TableFile file_;
  const CellParser* parser_;
  std::vector<std::size_t> places_;
  std::vector<std::size_t> targets_;
  std::size_t dropped_ = 0;
};

}  // namespace descent
