#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "descent/core/error.hpp"

namespace descent {

struct ArrowTable;

/// Where a table is read from. The path `-` means stdin.
struct TableSource {
  std::filesystem::path path;
  /// An optional second file with as many rows, whose columns are appended as `label`, or as
  /// `label1`, `label2`, ...
  std::filesystem::path labels = {};
  /// A table in memory. If it is set, `path` serves only as its name.
  std::shared_ptr<const ArrowTable> frame = {};
};

/// Thrown for a file that has not even a header. If there are other files, such a file is skipped.
class EmptyFileError : public InputError {
 public:
  using InputError::InputError;
};

/// In the natural order, `part.2` comes before `part.10`. Runs of formats 1 and 2 began with the
/// alphabetical order.
enum class FileOrder : std::uint8_t { natural, alphabetical };

/// Replaces each glob pattern by its matches, sorted. A path is a pattern only if it has `*`, `?`
/// or `[`, and does not exist as it is. A folder that holds Parquet or Arrow files is replaced by
/// those files. Throws InputError for a pattern that matches no file.
std::vector<std::filesystem::path> expand_globs(const std::vector<std::filesystem::path>& paths,
                                                FileOrder order = FileOrder::natural);

}  // namespace descent
