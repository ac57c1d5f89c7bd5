#pragma once

#include <map>
#include <optional>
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
  /// `read` and `cells` override or add to the options that the model has stored.
  ReadOptions read = {};
  CellOptions cells = {};
  /// If this is set and the first file has none of the target columns, reading goes on without
  /// targets, with a warning.
  bool may_lack_targets = false;
  /// If this is set, an input column that seems broken gets a warning instead of an error.
  bool allow_drift = false;
  /// A rough limit on the rows in a chunk, for a caller that needs much memory for each row.
  std::size_t max_chunk_rows = 1'000'000;
  /// The stream has one lane for each of these threads.
  Parallelism parallelism = {};
};

/// A cell that a program gives: a number, or a text as a file would hold it. NaN and an empty text
/// are missing cells.
struct Cell {
  Cell(std::string spelt = {}) : text(std::move(spelt)) {}
  Cell(const char* spelt) : text(spelt) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Cell(Number value) : number(static_cast<double>(value)) {}

  std::string text;
  std::optional<double> number;
};

/// Cells by the names of their columns.
using NamedRow = std::map<std::string, Cell>;

}  // namespace descent
