#pragma once

#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/options.hpp"
#include "descent/data/profile.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// Settles each requested column's kind, offset and slot from what the training files hold.
/// Numeric inputs get the first slots, then categorical inputs, then targets.
void plan_columns(std::vector<Column>& columns, const std::vector<ColumnProfile>& profiles,
                  const DataOptions& options, Log& log);

}  // namespace descent
