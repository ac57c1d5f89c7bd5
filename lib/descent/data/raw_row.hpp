#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "descent/data/cell.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// One row's cells before they are understood: trimmed, renamed, and in the order of the table's
/// columns. Texts are borrowed.
class RawRow {
 public:
  /// Names a column's cell for a message.
  using Where = std::function<std::string(std::size_t column)>;

  RawRow(const std::vector<Column>& columns, const Renames& renames, Where where);

  void set_text(std::size_t column, std::string_view text);
  void set_number(std::size_t column, double number) { cells_[column].number = number; }
  bool has_renames(std::size_t column) const { return !renames_[column].empty(); }

  /// Empty for a stored number.
  std::string_view text(std::size_t column) const { return cells_[column].text; }
  Cell cell(std::size_t column, const CellParser& parser) const {
    const RawCell& raw = cells_[column];
    return raw.number ? parser.of_number(*raw.number) : parser.parse(raw.text);
  }

  /// "rows.csv:12: column 3 ('age'): '1.5x'".
  std::string describe(std::size_t column) const;
  [[noreturn]] void refuse(std::size_t column, std::string_view fault) const;

 private:
  struct RawCell {
    std::string_view text;
    std::optional<double> number;
  };

  std::vector<RawCell> cells_;
  std::vector<std::map<std::string, std::string, std::less<>>> renames_;
  Where where_;
};

/// For each of the table's columns, its place among another table's names.
using ColumnPlaces = std::vector<std::optional<std::size_t>>;

/// Throws InputError if `names`, which are those of `origin`, lack an input or a target.
ColumnPlaces match_columns(const TableLayout& layout, const std::vector<std::string>& names,
                           const std::string& origin);

}  // namespace descent
