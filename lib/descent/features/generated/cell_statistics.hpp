#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "descent/table/options.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// Means and counts of rows that share a key, such that no row's own value depends on its target.
/// The rows are shared out among folds by their clusters, and each gets the statistics of the other
/// folds. Under a split by time the folds are periods, and a row gets those of the earlier ones.
class CellStatistics {
 public:
  /// The rows of equal keys.
  struct Cells {
    /// For each row, an index into the keys.
    std::vector<std::uint32_t> of_row;
    std::vector<std::int64_t> keys;

    static Cells of(std::span<const std::int64_t> row_keys);
  };

  /// Each is 0 for a cell of too few rows.
  struct Values {
    std::vector<float> of_row;
    /// From all folds.
    std::vector<float> of_cell;
  };

  CellStatistics(const RowSet& rows, const DataOptions& options);

  /// How many outputs have a mean.
  std::size_t outputs() const { return targets_.size(); }
  /// The standardised output's mean, shrunk towards 0; without an output, the logarithm of the
  /// count.
  Values measure(const Cells& cells, std::optional<std::size_t> output) const;

 private:
  std::vector<float> weights_;
  /// For each output and row; NaN where it is missing.
  std::vector<std::vector<float>> targets_;
  std::vector<std::uint8_t> folds_;
  std::size_t fold_count_;
  bool are_periods_;
  std::int64_t min_rows_;
};

}  // namespace descent
