#pragma once

#include <memory>

#include "descent/core/log.hpp"
#include "descent/table/split/split.hpp"
#include "descent/train/warm_start/initial_model.hpp"

namespace descent {

/// The rows of one network, split and encoded.
struct Dataset {
  std::shared_ptr<const Table> table;
  Split split;
  Encoder encoder;
};

/// One for each member of a fit. Fits with the same `data` section and folds can share them.
using Datasets = std::vector<std::shared_ptr<const Dataset>>;

/// Reads the config's files, with no more threads than it may train with. Given a model, its
/// inputs are read as that reads them.
Table load_table_of(const Config& config, const Model* model, Log& log);

/// The split of each fold that the config trains, or else the only one.
std::vector<Split> make_splits(const Config& config, const Table& table);

/// `splits` has one for each member, or one for all.
Datasets encode_for_networks(const RunConfig& config, const std::shared_ptr<const Table>& table,
                             std::vector<Split> splits, const InitialModel& initial, Log& log);

/// The settings that decide how a table is split and encoded, under their own keys.
Value dataset_settings(const RunConfig& config);

/// Tells whether two runs see the same cells.
std::string fingerprint_of(const Table& table);

}  // namespace descent
