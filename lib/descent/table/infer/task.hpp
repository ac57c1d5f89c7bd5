#pragma once

#include <span>

#include "descent/core/log.hpp"
#include "descent/table/infer/column_statistics.hpp"

namespace descent {

/// What `task: auto` stands for. Throws InputError if the targets do not tell.
Task infer_task(const Schema& requested, std::span<const ColumnStatistics> statistics, Log& log);

/// Makes fillers such as `-` mark missing cells in each target that otherwise holds numbers.
/// Returns whether there were any.
bool mark_fillers_of_targets(Schema& requested, std::span<const ColumnStatistics> statistics);

}  // namespace descent
