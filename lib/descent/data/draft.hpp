#pragma once

#include <optional>
#include <vector>

#include "descent/data/cell_store.hpp"
#include "descent/data/converter.hpp"

namespace descent {

/// All that decides which cells a file's rows become.
struct Conversion {
  TableLayout layout;
  FileSpelling spelling;
  bool numeric_classes = false;

  bool gives_same_cells(const Conversion& other) const;
};

/// A file's cells, converted during the first pass on a guess of what its columns are. If the guess
/// proves right there is no need for a second pass. A draft never complains: it gives up, and the
/// second pass finds the fault.
class Draft {
 public:
  /// The store must outlive it.
  Draft(Conversion guess, CellStore& cells);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void add(RawRows& rows);
  /// If the guess was right, the columns with their categories. Otherwise empties the store.
  std::optional<std::vector<Column>> confirm(const Conversion& truth) &&;

 private:
  bool has_many_categories() const;
  void give_up();

  Conversion guess_;
  CellStore* cells_;
  std::size_t width_;
  std::size_t most_cells_;
  /// Empty once it has given up.
  std::optional<Converter> converter_;
};

}  // namespace descent
