#pragma once

#include "descent/core/log.hpp"
#include "descent/table/options.hpp"
#include "descent/table/stream_options.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// Maps the table from `options.cache`, after writing it there unless a sound and current one is.
/// Of several processes that start at once, one writes it and the others wait.
Table load_through_cache(const DataOptions& options, const Value& config, Log& log,
                         Parallelism parallelism);

}  // namespace descent
