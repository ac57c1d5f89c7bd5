#pragma once

#include "descent/core/log.hpp"
#include "descent/core/value.hpp"
#include "descent/data/options.hpp"
#include "descent/data/sharing.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// Reads the training, validation and test files into one table. The training files alone decide
/// what each column is. `config` is the tree that `options` came from, or null; it only lets a
/// wrong name be reported with the line that wrote it.
Table load_table(const DataOptions& options, const Value& config, Log& log, Sharing sharing = {});

}  // namespace descent
