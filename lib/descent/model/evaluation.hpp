#pragma once

#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/io/table_source.hpp"
#include "descent/model/metrics/accumulators.hpp"
#include "descent/model/model.hpp"
#include "descent/table/stream_options.hpp"

namespace descent {

/// The scores of some of a table's rows, or of one of its targets.
struct PartScores {
  std::string name;
  std::size_t rows = 0;
  Metrics metrics{};
};

struct Evaluation {
  Metrics metrics;
  ConfusionMatrix confusion;
  /// Those with a target, if the table has that column.
  std::size_t rows = 0;
  /// Those of the best constant prediction.
  Metrics baseline{};
  /// By column, its population stability index. Null for a model without histograms.
  Value drift{};
  /// One for each target.
  std::vector<PartScores> targets{};
  /// One for each value of the column that was asked for, the largest first.
  std::vector<PartScores> segments{};
};

/// A table without the targets' columns gives the drift alone. `segment_column` may be empty.
Evaluation evaluate_table(const Model& model, const std::vector<TableSource>& sources,
                          StreamOptions options, Log& log, const std::string& segment_column = {});

/// What `evaluate --json` prints.
Value evaluation_to_value(const Evaluation& evaluation, const Model& model);

}  // namespace descent
