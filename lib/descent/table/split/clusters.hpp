#pragma once

#include <vector>

#include "descent/table/split/duplicates.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// Joins the rows of each group, and each row and its copies. Null if no rows belong together.
/// Throws SettingError for a row without a group.
RowSet::Clusters find_clusters(const Table& table, const DataOptions& options,
                               const std::vector<Duplicate>& copies);

/// A row's cell of the column of `data.group` or `data.time`. Throws SettingError if it has none.
double cell_for_split(const Table& table, const Column& column, std::uint32_t row);

}  // namespace descent
