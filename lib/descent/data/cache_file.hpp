#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/table.hpp"
#include "descent/data/table_reader.hpp"

namespace descent {

/// A table on disk is its cells, then a description in JSON, then the sizes and hashes of both.
struct CachedTable {
  Table table;
  /// What was logged while the files were read.
  std::vector<MemoryLog::Line> log;
};

/// Makes the reader's second pass into the file, which appears whole or not at all. `log` is the
/// reader's.
void write_cache_file(const std::filesystem::path& path, const std::string& stamp,
                      TableReader reader, const MemoryLog& log);

/// Nothing if the file is absent or has another stamp. Throws InputError if it is damaged.
std::optional<CachedTable> map_cache_file(const std::filesystem::path& path,
                                          const std::string& stamp);

}  // namespace descent
