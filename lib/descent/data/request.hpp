#pragma once

#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/options.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// The first training file's columns, with what the options say of them; a column of which they
/// say nothing is numeric for now. Throws one InputError for all wrong names and absent files.
std::vector<Column> requested_columns(const DataOptions& options, const Value& config, Log& log);

}  // namespace descent
