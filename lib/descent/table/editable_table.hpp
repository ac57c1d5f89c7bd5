#pragma once

#include <memory>
#include <span>
#include <vector>

#include "descent/table/table.hpp"

namespace descent {

/// A table whose rows the caller fills and changes. It has the columns of another table.
class EditableTable {
 public:
  EditableTable(Table like, std::size_t rows);
  EditableTable(const EditableTable&) = delete;
  EditableTable& operator=(const EditableTable&) = delete;
  EditableTable(EditableTable&&) = default;
  EditableTable& operator=(EditableTable&&) = default;
  ~EditableTable() = default;

  const Table& table() const { return table_; }
  std::size_t rows() const { return table_.rows(); }
  std::span<float> row(std::size_t index) { return {cells_->data() + index * width_, width_}; }
  void resize(std::size_t rows);
  /// Sets a cell of a text column to a text that is not among the column's categories.
  void set_text(std::size_t index, const Column& column, std::string_view text);
  /// Copies a row of a table that has the same columns, with the texts that its cells stand for.
  void set_row(std::size_t index, const Table& source, std::size_t source_row);

 private:
  Table table_;
  std::size_t width_;
  std::vector<const Column*> texts_;
  std::shared_ptr<std::vector<float>> cells_ = std::make_shared<std::vector<float>>();
};

}  // namespace descent
