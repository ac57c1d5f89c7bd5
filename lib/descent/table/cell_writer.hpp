#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "descent/table/editable_table.hpp"
#include "descent/table/forms.hpp"
#include "descent/table/row_stream.hpp"

namespace descent {

/// Fills a table with a program's cells, one at a time, without allocating.
///
/// The meaning of a cell is the Converter's to say. This asks it once for each distinct cell and
/// remembers the answer. Only a known category, and a number in a column of plain numbers, need no
/// asking.
class CellWriter {
 public:
  CellWriter(const Schema& schema, std::size_t rows);

  const Table& table() const { return rows_.table(); }
  /// `column` is a place among the schema's columns, and must be an input's. Both throw InputError
  /// for a cell that the column cannot take.
  void set(std::size_t row, std::size_t column, double number);
  void set(std::size_t row, std::size_t column, std::string_view text);

 private:
  struct Converted {
    std::array<float, 2> cells{};
    /// If the cell is a free text that is none of the column's categories.
    std::string text{};
  };
  struct Memory {
    bool is_plain = false;
    FormIndex forms;
    std::map<std::string, Converted, std::less<>> of_text;
    std::map<double, Converted> of_number;
    /// It reads rows of just this column, and is made when it is first needed.
    std::unique_ptr<RowReader> reader;
  };

  Converted convert(std::size_t column, Cell cell);
  void store(std::size_t row, const Column& column, const Converted& converted);

  EditableTable rows_;
  /// The schema without any column.
  Schema common_;
  /// By column.
  std::vector<Memory> memories_;
};

}  // namespace descent
