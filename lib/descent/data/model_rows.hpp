#pragma once

#include <memory>
#include <span>
#include <vector>

#include "descent/data/converter.hpp"
#include "descent/data/encoder.hpp"

namespace descent {

/// A table without rows that has the columns which the encoders of one model read, and every
/// category that any of them knows.
TableLayout layout_for(std::span<const Encoder> encoders, bool with_targets);

/// Knows the layout's categories and classes, and learns no more. The layout must outlive it.
Converter closed_converter(TableLayout& layout);

/// A table that is filled, and refilled, with rows for a trained model.
class ModelRows {
 public:
  explicit ModelRows(const TableLayout& layout);

  /// Starts over, with room for so many rows.
  void reset(std::size_t most_rows);
  /// Returns the new row's cells, to be filled.
  std::span<float> add() { return std::span(*cells_).subspan(width_ * rows_++, width_); }
  /// Shows the added rows in the table.
  void finish() { table_.set_rows({cells_, cells_->data()}, rows_); }

  const Table& table() const { return table_; }

 private:
  std::size_t width_;
  std::size_t rows_ = 0;
  std::shared_ptr<std::vector<float>> cells_ = std::make_shared<std::vector<float>>();
  Table table_;
};

}  // namespace descent
