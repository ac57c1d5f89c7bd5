#include "descent/table/editable_table.hpp"

#include <algorithm>
#include <cmath>

namespace descent {

EditableTable::EditableTable(Table like, std::size_t rows)
    : table_(std::move(like)),
      width_(table_.schema().width()),
      texts_(table_.select(Role::input, ColumnKind::text)) {
  resize(rows);
}

void EditableTable::resize(std::size_t rows) {
  cells_->resize(rows * width_, NAN);
  table_.set_rows({cells_, cells_->data()}, rows);
  for (const Column* column : texts_) {
    table_.unknown_texts(*column).resize(rows);
  }
}

void EditableTable::set_row(std::size_t index, const Table& source, std::size_t source_row) {
  const std::span<const float> cells = source.row(source_row);
  std::ranges::copy(cells, row(index).begin());
  for (const Column* column : texts_) {
    if (cells[column->slot] >= static_cast<float>(column->categories.size())) {
      set_text(index, *column, source.text_in(*column, cells));
    }
  }
}

void EditableTable::set_text(std::size_t index, const Column& column, std::string_view text) {
  table_.unknown_texts(column)[index] = text;
  row(index)[column.slot] = static_cast<float>(column.categories.size() + index);
}

}  // namespace descent
