#pragma once

#include <vector>

#include "descent/core/batch.hpp"
#include "descent/kernels/operations.hpp"
#include "descent/nn/graph.hpp"

namespace descent::nn {

/// One of a batch's categorical columns. A layer numbers this column's codes from `first_code` on.
struct CodeColumn {
  std::int32_t place;
  std::int32_t first_code;
  std::int32_t codes;
};

/// Some of a batch's categorical columns, with their codes numbered one column after the other.
class CodeColumns {
 public:
  void add(std::size_t column, std::size_t codes) {
    columns_.push_back({static_cast<std::int32_t>(column), static_cast<std::int32_t>(codes_),
                        static_cast<std::int32_t>(codes)});
    codes_ += codes;
    max_codes_ = std::max(max_codes_, codes);
  }

  std::size_t size() const { return columns_.size(); }
  std::size_t codes() const { return codes_; }
  kernels::ScatterShape scatter_shape(std::size_t rows) const { return {rows, size(), max_codes_}; }

  /// Has the storage keep a copy of the columns on its device. `on_device` returns that copy.
  void place_in(Storage& storage) { copy_ = &storage.add_constants(columns_); }
  MatrixView<const CodeColumn> on_device() const {
    return as_column(copy_->in_every_row<CodeColumn>().row(0));
  }

  /// For each of these columns, the row of `table` that its code picks.
  std::vector<Graph::Node> describe_rows(const std::string& name, ConstMatrix table,
                                         Graph& graph) const {
    std::vector<Graph::Node> picked;
    picked.reserve(columns_.size());
    for (const CodeColumn& column : columns_) {
      picked.push_back(
          graph.pick(name, table.row_range(column.first_code, column.codes), column.place));
    }
    return picked;
  }

 private:
  std::vector<CodeColumn> columns_;
  std::size_t codes_ = 0;
  std::size_t max_codes_ = 0;
  const Constants* copy_ = nullptr;
};

/// The terms of a scatter that sums gradients by code. With `SideBySide`, each categorical column
/// has its own part of the gradient's columns; else all get the whole.
template <bool SideBySide>
struct GradientsByCode {
  static constexpr std::size_t taps = 1;

  MatrixView<const CodeColumn> columns;
  MatrixView<const std::int32_t> codes;
  ConstMatrix gradient;

  constexpr kernels::KeyRange keys(std::size_t i) const {
    return {static_cast<std::size_t>(columns(i, 0).first_code),
            static_cast<std::size_t>(columns(i, 0).codes)};
  }
  /// `unseen_category` is negative, and so adds nothing.
  constexpr std::int32_t key(std::size_t row, std::size_t i) const {
    return codes(row, columns(i, 0).place);
  }
  constexpr float value(std::size_t row, std::size_t i, std::size_t, std::size_t col) const {
    return gradient(row, SideBySide ? i * (gradient.cols / columns.rows) + col : col);
  }
};

}  // namespace descent::nn
