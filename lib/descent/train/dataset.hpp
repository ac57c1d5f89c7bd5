#pragma once

#include <memory>

#include "descent/core/log.hpp"
#include "descent/features/encoder.hpp"
#include "descent/table/split.hpp"
#include "descent/train/config.hpp"

namespace descent {

/// Rows, cut and encoded. Runs with the same `data` section and folds can share one.
struct Dataset {
  std::shared_ptr<const Table> table;
  Split split;
  Encoder encoder;
  /// In a cross-validation, each fold's own. Then every row but the test rows is both a training
  /// and a validation row above, and the encoder is the first fold's.
  std::vector<std::shared_ptr<const Dataset>> folds{};
};

/// Reads the run's files, with no more threads than it may train with.
std::shared_ptr<const Table> load_table_of(const Config& config, Log& log);

std::shared_ptr<const Dataset> load_dataset(const Config& config, Log& log);
/// The same for a table that is loaded already.
std::shared_ptr<const Dataset> make_dataset(const Config& config,
                                            const std::shared_ptr<const Table>& table, Log& log);

/// The settings that decide how a table is cut and encoded, under their own keys.
Value dataset_settings(const RunConfig& config);

/// Tells whether two runs see the same cells.
std::string fingerprint_of(const Dataset& data);

}  // namespace descent
