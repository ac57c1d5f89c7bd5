#pragma once

#include <vector>

#include "descent/table/split/split.hpp"

namespace descent {

/// The splits of a run that began with format version 1 or 2, which shuffled the rows' places. They
/// serve only to resume such a run. A split by time is the same in all versions.
std::vector<Split> splits_of_format_2(const Table& table, const DataOptions& options,
                                      std::size_t folds);

}  // namespace descent
