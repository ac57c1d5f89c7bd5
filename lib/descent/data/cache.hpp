#pragma once

#include "descent/core/log.hpp"
#include "descent/data/options.hpp"
#include "descent/data/sharing.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// Maps the table from `options.cache`, after writing it there unless a sound and current one is.
/// Of several processes that start at once, one writes it and the others wait.
Table load_through_cache(const DataOptions& options, const Value& config, Log& log,
                         Sharing sharing);

}  // namespace descent
