#pragma once

#include <memory>
#include <span>
#include <vector>

#include "descent/data/convert.hpp"
#include "descent/data/encoder.hpp"

namespace descent {

/// A table without rows that has the columns which the encoders of one model read, and every
/// category that any of them knows.
TableLayout layout_for(std::span<const Encoder> encoders, bool with_targets);

/// A table that is filled, and refilled, with rows for a trained model.
class ModelRows {
 public:
  /// The layout must outlive it.
  ModelRows(TableLayout& layout, std::size_t most_rows);

  void clear() { table_.set_rows(0); }
  bool full() const { return table_.rows() * width_ == cells_->size(); }
  void add(const RawRow& row, const FileSpelling& spelling);

  const Table& table() const { return table_; }
  const Converter& converter() const { return converter_; }

 private:
  std::size_t width_;
  std::shared_ptr<std::vector<float>> cells_;
  Table table_;
  Converter converter_;
};

}  // namespace descent
