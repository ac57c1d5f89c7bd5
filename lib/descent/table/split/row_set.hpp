#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "descent/table/table.hpp"

namespace descent {

/// Places of rows in a table.
using Rows = std::vector<std::uint32_t>;

/// The rows that may inform a fitted thing, such as a scaling, a target encoding or an interval. It
/// says which rows those are, how much each counts, and which belong together. A row of weight 0 is
/// never among them. The table must outlive it.
class RowSet {
 public:
  /// For each row of the training files, the first row of its cluster. Null if each is alone.
  using Clusters = std::shared_ptr<const Rows>;

  RowSet(const Table& table, Rows rows, Clusters clusters = nullptr);
  /// Each row counts once and is alone, whatever the table says.
  static RowSet unweighted(const Table& table, Rows rows);

  const Table& table() const { return *table_; }
  const Rows& rows() const { return rows_; }
  std::size_t size() const { return rows_.size(); }
  /// Their mean is 1.
  double weight(std::uint32_t row) const {
    return weights_ != nullptr ? table_->row(row)[weights_->slot] / mean_weight_ : 1;
  }
  const Clusters& clusters() const { return clusters_; }

  /// At most so many of the rows, each with the same chance.
  RowSet sample(std::size_t most) const;
  /// At most so many draws, in which a row comes as often as its weight says. It is for fits that
  /// take no weights, such as quantiles.
  Rows resample(std::size_t most) const;

 private:
  void set_rows(Rows rows);

  const Table* table_;
  Rows rows_;
  const Column* weights_ = nullptr;
  double mean_weight_ = 1;
  Clusters clusters_;
};

/// The rows of a group, and a row and its copies, are one cluster. What is fitted on one of them
/// must not be judged on another.
inline std::uint32_t cluster_of(const RowSet::Clusters& clusters, std::uint32_t row) {
  return clusters && row < clusters->size() ? (*clusters)[row] : row;
}

/// `first`, `first + 1`, and so on.
Rows consecutive_rows(std::size_t first, std::size_t count);

}  // namespace descent
