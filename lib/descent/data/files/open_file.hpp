#pragma once

#include "descent/data/files/file_layout.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

enum class Passes : std::uint8_t { one, many };

struct SniffedFile {
  std::shared_ptr<const FileLayout> layout;
  /// The only pass over a pipe that was not copied; else null.
  std::unique_ptr<RowReader> rows;
};

SniffedFile sniff_file(const std::filesystem::path& path, const Sniffing& sniffing, Passes passes);

/// A new pass. `layout` must outlive the reader.
std::unique_ptr<RowReader> open_rows(const FileLayout& layout);

struct SniffedTable {
  FileFormat format;
  /// SniffedFile::rows for each of the format's layouts.
  std::vector<std::unique_ptr<RowReader>> readers;
};

SniffedTable sniff_table(const TableSource& source, const Sniffing& sniffing, Passes passes);

}  // namespace descent
