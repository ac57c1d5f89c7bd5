#pragma once

#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/options.hpp"
#include "descent/data/profile.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// Settles the task, and each requested column's kind, offset and slot, from what the training
/// files hold. The options name columns as the file does.
void plan_columns(TableLayout& layout, const std::vector<ColumnProfile>& profiles,
                  const DataOptions& options, Log& log);

}  // namespace descent
