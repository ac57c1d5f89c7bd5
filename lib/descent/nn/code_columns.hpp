#pragma once

#include <vector>

#include "descent/core/batch.hpp"
#include "descent/nn/graph.hpp"

namespace descent::nn {

/// Some of a batch's categorical columns, with their codes numbered one column after the other.
class CodeColumns {
 public:
  void add(std::size_t column, std::size_t codes) {
    columns_.push_back({column, codes_, codes});
    codes_ += codes;
  }

  std::size_t size() const { return columns_.size(); }
  std::size_t codes() const { return codes_; }

  /// Calls `use(i, number)` for the i-th of these columns, unless the row's category is unseen.
  template <class Use>
  void for_codes(const Batch& batch, std::size_t row, const Use& use) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (const std::int32_t code = batch.codes(row, columns_[i].place); code != unseen_category) {
        use(i, columns_[i].first_code + code);
      }
    }
  }

  /// For each of these columns, the row of `table` that its code picks.
  std::vector<Graph::Node> describe_rows(const std::string& name, ConstMatrix table,
                                         Graph& graph) const {
    std::vector<Graph::Node> picked;
    picked.reserve(columns_.size());
    for (const Column& column : columns_) {
      picked.push_back(
          graph.pick(name, table.row_range(column.first_code, column.codes), column.place));
    }
    return picked;
  }

 private:
  struct Column {
    std::size_t place;
    std::size_t first_code;
    std::size_t codes;
  };

  std::vector<Column> columns_;
  std::size_t codes_ = 0;
};

}  // namespace descent::nn
