#pragma once

#include <optional>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/table/options.hpp"
#include "descent/table/split/row_sketch.hpp"
#include "descent/table/split/strata.hpp"

namespace descent {

/// Each part is in the files' order.
struct Split {
  Rows train{};
  Rows validation{};
  Rows test{};
  /// Held out with the validation rows, but not in the sample of them that is scored.
  Rows unscored{};
};

/// Leaves at most so many rows in `validation`, and moves the others to `unscored`.
void sample_validation_rows(Split& split, std::size_t most);

/// Each part has the rows that are in that part of any of the splits.
Split union_of(const std::vector<Split>& splits);

/// The splits of a table, and what all that is fitted on them must know of its rows.
struct Partition {
  /// One for each fold, or else one.
  std::vector<Split> splits;
  RowSet::Clusters clusters{};
  SketchedRows sketched{};
  /// For each row, a hash of its content, which is that of `data.split_by` if that is given.
  std::vector<std::uint32_t> row_hashes{};
};

/// The model that a run starts from.
struct EarlierTraining {
  const RowSketch& sketch;
  /// For each split, the fold that all the networks which start it held out. It is `training_part`
  /// if they differ.
  std::vector<Part> folds;
};

/// Draws the held-out rows as `options.split` says. Of all seeds, only those of `options` matter.
/// With `folds` above 0, `options.validation` must be empty; each row but the test rows is then a
/// validation row of one fold. Rows that an earlier model trained on are kept out of the held-out
/// parts. Throws SettingError if any of that cannot be done.
Partition partition_rows(const Table& table, const DataOptions& options, std::size_t folds,
                         Log& log, const std::optional<EarlierTraining>& earlier = std::nullopt);

/// How many groups are left once the test rows are taken, and so how many folds there can be.
std::size_t count_groups(const Table& table, const DataOptions& options);

/// Each row goes where `parts` puts the first row of its cluster.
std::vector<Split> splits_of_parts(std::span<const Part> parts, const RowSet::Clusters& clusters,
                                   std::size_t folds);

}  // namespace descent
