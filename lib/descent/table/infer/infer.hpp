#pragma once

#include <span>

#include "descent/core/log.hpp"
#include "descent/table/infer/column_statistics.hpp"

namespace descent {

/// Fills in what the requested schema leaves open: the task, and each column's kind and format.
/// Its categories are learnt as it converts. A cell that does not fit is left for the conversion to
/// refuse, with its line. `time` names the column that orders the rows.
Schema infer_schema(Schema requested, std::span<const ColumnStatistics> statistics,
                    const std::optional<std::string>& time, Log& log);

/// Whether `NA` would be one more code among the column's.
bool holds_region_codes(const ColumnStatistics& stats);

}  // namespace descent
