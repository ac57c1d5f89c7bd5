#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "descent/core/error.hpp"

namespace descent {

struct ArrowTable;

/// Where a table lies. `-` is stdin.
struct TableSource {
  std::filesystem::path path;
  /// An optional second file with as many rows, whose columns are appended as `label`, or as
  /// `label1`, `label2`, ...
  std::filesystem::path labels = {};
  /// A table in memory, which `path` then only names.
  std::shared_ptr<const ArrowTable> frame = {};
};

/// A file without even a header. Among other files it is skipped.
class EmptyFileError : public InputError {
 public:
  using InputError::InputError;
};

/// In the natural order, `part.2` comes before `part.10`. Runs of formats 1 and 2 began with the
/// other.
enum class FileOrder : std::uint8_t { natural, alphabetical };

/// Replaces each pattern by its matches, sorted. A path that exists is no pattern, and neither is
/// one without `*`, `?` or `[`. A folder that holds Parquet or Arrow files stands for those. Throws
/// InputError for a pattern that matches no file.
std::vector<std::filesystem::path> expand_globs(const std::vector<std::filesystem::path>& paths,
                                                FileOrder order = FileOrder::natural);

}  // namespace descent
