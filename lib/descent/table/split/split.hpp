#pragma once

#include <optional>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/table/options.hpp"
#include "descent/table/split/row_sketch.hpp"
#include "descent/table/split/strata.hpp"

namespace descent {

/// The training, validation and test rows of one split. Each list is in the files' order.
struct Split {
  Rows train{};
  Rows validation{};
  Rows test{};
  /// Held out with the validation rows, but not in the sample of them that is scored.
  Rows unscored{};
};

/// Leaves at most `most` rows in `validation`, and moves the others to `unscored`.
void sample_validation_rows(Split& split, std::size_t most);

/// Each part has the rows that are in that part of any of the splits.
Split union_of(const std::vector<Split>& splits);

/// The splits of a table, and the facts about its rows that anything fitted on those splits needs.
struct Partition {
  /// There is one split for each fold, or a single split without cross-validation.
  std::vector<Split> splits;
  RowSet::Clusters clusters{};
  SketchedRows sketched{};
  /// A hash of each row's content. If `data.split_by` is set, its columns are the content.
  std::vector<std::uint32_t> row_hashes{};
};

/// The model that a run starts from.
struct EarlierTraining {
  const RowSketch& sketch;
  /// For each split, the fold that was held out by all the earlier networks that the split starts
  /// from. It is `training_part` if they held out different folds.
  std::vector<Part> folds;
};

/// Draws the held-out rows as `options.split` says. The result depends on no seed but those in
/// `options`. If `folds` is above 0, `options.validation` must be empty, and every row except the
/// test rows is a validation row of one fold. Rows that an earlier model trained on are not held
/// out. Throws SettingError if any of that cannot be done.
Partition partition_rows(const Table& table, const DataOptions& options, std::size_t folds,
                         Log& log, const std::optional<EarlierTraining>& earlier = std::nullopt);

/// How many groups are left once the test rows are taken, and so how many folds there can be.
std::size_t count_groups(const Table& table, const DataOptions& options);

/// Builds the splits. Each row goes to the part that `parts` gives the first row of its cluster.
std::vector<Split> splits_of_parts(std::span<const Part> parts, const RowSet::Clusters& clusters,
                                   std::size_t folds);

}  // namespace descent
