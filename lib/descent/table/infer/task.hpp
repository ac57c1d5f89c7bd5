#pragma once

#include <span>

#include "descent/core/log.hpp"
#include "descent/table/infer/column_statistics.hpp"

namespace descent {

/// What `task: auto` stands for. Throws InputError if the targets do not tell.
Task infer_task(const Schema& requested, std::span<const ColumnStatistics> statistics, Log& log);

}  // namespace descent
