#pragma once

#include <vector>

#include "descent/io/table_file.hpp"
#include "descent/table/options.hpp"
#include "descent/table/schema.hpp"

namespace descent {

/// The options with each column's name as the file spells it. Reports wrong and clashing names at
/// their lines of `config`.
DataOptions with_file_names(DataOptions options, const TableFile& file, const Value& config,
                            Problems& problems);

/// The file's columns with what the options, which name them as the file does, say of them.
Schema requested_schema(const DataOptions& options, const TableFile& file);

}  // namespace descent
