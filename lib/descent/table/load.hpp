#pragma once

#include "descent/core/log.hpp"
#include "descent/core/value.hpp"
#include "descent/table/cell_store.hpp"
#include "descent/table/options.hpp"
#include "descent/table/stream_options.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// Reads the training, validation and test files into one table. The training files alone decide
/// its schema. `config` is the tree that `options` came from, or null; it only lets a wrong name be
/// reported with the line that wrote it.
Table load_table(const DataOptions& options, const Value& config, Log& log,
                 Parallelism parallelism = {});

/// The same into a given store, whatever `options.cache` says.
Table read_table(const DataOptions& options, const Value& config, Log& log, Parallelism parallelism,
                 const std::shared_ptr<CellStore>& cells);

}  // namespace descent
