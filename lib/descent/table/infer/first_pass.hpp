#pragma once

#include <optional>
#include <vector>

#include "descent/table/cell_store.hpp"
#include "descent/table/convert.hpp"
#include "descent/table/file_chunks.hpp"
#include "descent/table/infer/column_statistics.hpp"
#include "descent/table/row_labels.hpp"

namespace descent {

struct TrainingFile {
  std::unique_ptr<TableFile> file;
  /// Once the first pass has read it.
  std::optional<Dialect> dialect = {};
  std::size_t rows = 0;
  std::size_t dropped = 0;
  /// Those of the dropped rows that have a target, and a weight of 0.
  std::size_t weightless = 0;
  /// Whether its decimal mark is a guess on which some numbers depend.
  bool mark_is_guessed = false;
};

/// The first pass over the training files, which gathers their columns' statistics.
///
/// So that it can be the only pass, it also converts the rows, with the schema that their first
/// chunk suggests. Those rows count only if all rows together give the same schema.
struct FirstPass {
  std::vector<ColumnStatistics> statistics;
  RowLabels labels;
  /// Empty if a row did not fit, or a file's dialect was not the one that was assumed.
  std::unique_ptr<Converter> first_guess;
  /// False if a file's decimal mark was not the one that was assumed, so that it must be repeated.
  bool is_valid = true;
};

/// Fills in the files. `time` is as for infer_schema.
FirstPass read_first_pass(std::vector<TrainingFile>& files, const Schema& requested,
                          const std::optional<std::string>& time, Parallelism parallelism,
                          CellStore& cells);

/// The requested schema with the first decimal mark and date orders that the files show.
Schema with_dialects(Schema requested, const std::vector<TrainingFile>& files);

}  // namespace descent
