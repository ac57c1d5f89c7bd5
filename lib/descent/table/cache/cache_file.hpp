#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/table/cell_store.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// A table on disk is its cells, then a description in JSON, then the sizes and hashes of both.
struct CachedTable {
  Table table;
  /// What was logged while the files were read.
  std::vector<MemoryLog::Line> log;
};

/// Has `read` put a table's cells into the file, which appears whole or not at all. `log` is what
/// it tells.
void write_cache_file(const std::filesystem::path& path, const std::string& stamp,
                      const MemoryLog& log,
                      const std::function<Table(const std::shared_ptr<CellStore>&)>& read);

/// Nothing if the file is absent or has another stamp. Throws InputError if it is damaged.
std::optional<CachedTable> map_cache_file(const std::filesystem::path& path,
                                          const std::string& stamp);

}  // namespace descent
