#pragma once

#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/files/file_format.hpp"
#include "descent/data/options.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// The options with each column's name as the file spells it. Reports wrong and clashing names at
/// their lines of `config`.
DataOptions with_file_names(DataOptions options, const FileFormat& file, const Value& config,
                            Problems& problems);

/// The file's columns with what the options, which name them as the file does, say of them. A
/// column of which they say nothing is numeric for now.
TableLayout requested_layout(const DataOptions& options, const FileFormat& file, Log& log);

}  // namespace descent
