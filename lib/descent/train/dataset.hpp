#pragma once

#include <memory>

#include "descent/core/log.hpp"
#include "descent/features/batcher.hpp"
#include "descent/table/split/split.hpp"
#include "descent/train/warm_start/initial_model.hpp"

namespace descent {

/// The rows of one network, split and encoded.
struct Dataset {
  std::shared_ptr<const Table> table;
  Split split;
  Encoder encoder;
  /// The rows of `split.train`, as all that is fitted to them sees them.
  RowSet training_rows;
  std::shared_ptr<const Partition> partition;
  /// For a student, what its teacher predicts for each row of the table. It trains on these in
  /// place of the table's targets. For any other network this is empty.
  Tensor soft_targets{};

  /// The dataset must outlive the batcher.
  Batcher training_batcher() const;
};

/// One for each split. Members and trials with the same `data` section share them.
using Datasets = std::vector<std::shared_ptr<const Dataset>>;

/// Reads the config's files, with no more threads than it may train with. Given a model, its
/// inputs are read as that reads them.
Table load_table_of(const Config& config, const Model* model, Log& log);

/// It has the split of each fold that the config trains, or else the only one.
Partition partition_for(const RunConfig& config, const Table& table, const InitialModel& initial,
                        Log& log);

/// Fits an encoder on the split's training rows.
Dataset encode_split(const RunConfig& config, std::shared_ptr<const Table> table,
                     std::shared_ptr<const Partition> partition, Split split,
                     const InitialModel& initial, Log& log);

/// The settings that decide how a table is split and encoded, under their own keys.
Value dataset_settings(const RunConfig& config);

/// Tells whether two runs see the same cells.
std::string fingerprint_of(const Table& table);

}  // namespace descent
