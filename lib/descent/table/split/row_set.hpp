#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "descent/table/table.hpp"

namespace descent {

/// Indices of rows in a table.
using Rows = std::vector<std::uint32_t>;

/// The rows on which something may be fitted, such as a scaling, a target encoding or an interval.
/// It also says how much each row counts, and which rows belong together. It never includes a row
/// of weight 0. The table must outlive it.
class RowSet {
 public:
  /// For each row of the training files, the first row of its cluster. It is null if every row is a
  /// cluster of its own.
  using Clusters = std::shared_ptr<const Rows>;

  RowSet(const Table& table, Rows rows, Clusters clusters = nullptr);
  /// In this set, every row has a weight of 1 and is its own cluster, whatever the table says.
  static RowSet unweighted(const Table& table, Rows rows);

  const Table& table() const { return *table_; }
  const Rows& rows() const { return rows_; }
  std::size_t size() const { return rows_.size(); }
  /// The weights are scaled to a mean of 1.
  double weight(std::uint32_t row) const {
    return weights_ != nullptr ? table_->row(row)[weights_->slot] / mean_weight_ : 1;
  }
  const Clusters& clusters() const { return clusters_; }

  /// Samples at most `most` of the rows, each with the same chance.
  RowSet sample(std::size_t most) const;
  /// Draws at most `most` rows, each in proportion to its weight, so a row may repeat. Use it for
  /// fits that take no weights, such as quantiles.
  Rows resample(std::size_t most) const;

 private:
  void set_rows(Rows rows);

  const Table* table_;
  Rows rows_;
  const Column* weights_ = nullptr;
  double mean_weight_ = 1;
  Clusters clusters_;
};

/// Returns the first row of a row's cluster. The rows of a group form one cluster, and so do a row
/// and its duplicates. What is fitted on one row of a cluster must not be scored on another.
inline std::uint32_t cluster_of(const RowSet::Clusters& clusters, std::uint32_t row) {
  return clusters && row < clusters->size() ? (*clusters)[row] : row;
}

/// `first`, `first + 1`, and so on.
Rows consecutive_rows(std::size_t first, std::size_t count);

}  // namespace descent
