#pragma once

#include <filesystem>

#include "descent/formats/files.hpp"
#include "descent/io/file_layout.hpp"

// Parquet and Arrow IPC files.
namespace descent {

/// Each folder named `key=value` in the layout's name adds a column, as in Hive.
std::shared_ptr<const ArrowTable> open_arrow_file(const FileLayout& layout);

/// By its first bytes; `automatic` for any other file, or one that cannot be read twice.
FileKind arrow_kind_of_file(const std::filesystem::path& path);
/// Whether a regular file has the closing bytes of Parquet or Arrow.
bool ends_like_arrow(const std::filesystem::path& path);
/// By its extension.
FileKind arrow_kind_of_name(const std::filesystem::path& path);

/// Turns CSV into such a file, which appears whole or not at all.
class ArrowFileWriter {
 public:
  /// `types` are Arrow's names for those of the last columns. The others take those of their
  /// namesakes in `source`, if that is an Arrow file, and else are strings.
  ArrowFileWriter(const std::filesystem::path& path, const std::vector<std::string>& types,
                  const std::filesystem::path& source);

  /// The first piece starts with the header, and each ends with a row.
  void write(std::string_view csv);
  void commit();

 private:
  void ask(const char* call, std::string_view payload) const;

  std::string name_;
  AtomicFile file_;
  std::int64_t number_;
  /// The header, and the rows of the next row group.
  std::string held_;
  std::size_t header_bytes_ = 0;
};

}  // namespace descent
