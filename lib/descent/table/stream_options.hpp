#pragma once

#include <map>
#include <string>
#include <vector>

#include "descent/io/read_options.hpp"
#include "descent/table/cell_options.hpp"

namespace descent {

/// How the reading of a file is shared among threads. Results never depend on it.
struct Parallelism {
  std::size_t threads = 1;
  /// About how much of the file a thread takes at a time.
  std::size_t chunk_bytes = std::size_t{1} << 17U;
};

struct StreamOptions {
  /// Whether the targets are read too. Rows without one are then dropped and counted.
  bool with_targets = false;
  /// Columns whose text is kept as it is, such as IDs.
  std::vector<std::string> carry = {};
  /// These two override or add to what the model knows.
  ReadOptions read = {};
  CellOptions cells = {};
  /// Whether to do without the targets, with a warning, if the first file has none of their
  /// columns.
  bool may_lack_targets = false;
  /// Whether an input that seems broken only gets a warning.
  bool allow_drift = false;
  /// Roughly, for a caller that needs much memory for each row.
  std::size_t max_chunk_rows = 1'000'000;
  /// Its threads are the stream's lanes.
  Parallelism parallelism = {};
};

/// Column names and the texts of their cells.
using NamedRow = std::map<std::string, std::string>;

}  // namespace descent
