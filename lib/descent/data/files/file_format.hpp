#pragma once

#include <memory>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/data/files/read_options.hpp"
#include "descent/data/files/table_source.hpp"

namespace descent {

struct FileLayout;

using TextRows = std::vector<std::vector<std::string>>;

/// All that was found out about a table's files. Any number of passes can be opened from it.
struct FileFormat {
  TableSource source;
  std::size_t most_rows = SIZE_MAX;
  FileKind kind = FileKind::csv;
  /// Of delimited text; a space stands for runs of spaces and tabs.
  char separator = ',';
  bool has_header = false;
  /// Distinct. A column without a name is called c1, c2, ... after its place.
  std::vector<std::string> names;
  /// Whether the header leaves the column without a name. All false without a header.
  std::vector<bool> unnamed;
  /// The first rows of delimited text, below the header and without the columns of `labels`.
  TextRows sample;
  /// How to read the file, and then its labels.
  std::vector<std::shared_ptr<const FileLayout>> layouts;
};

/// Logs each guess with the key that overrides it. A pipe is first copied to a temporary file,
/// which lasts as long as any copy of the result.
FileFormat sniff(const TableSource& source, const ReadOptions& options, Log& log,
                 const ExpectedColumns& expected = {});

}  // namespace descent
