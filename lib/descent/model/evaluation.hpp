#pragma once

#include <functional>
#include <optional>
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
  /// The number of rows. If the table has the target column, only rows with a target count.
  std::size_t rows = 0;
  /// The metrics of the best constant prediction.
  Metrics baseline{};
  /// A map from each column to its population stability index. It is null for a model without
  /// histograms.
  Value drift{};
  /// The scores of each target.
  std::vector<PartScores> targets{};
  /// The scores for each value of `segment_column`. The value with the most rows comes first.
  std::vector<PartScores> segments{};
};

struct EvaluationOptions {
  /// If this names a column, the rows of each of its values are also scored by themselves.
  std::string segment_column{};
  /// By default, all cores are used.
  std::optional<std::int64_t> threads{};
  /// This is called before each chunk of rows. It may throw to stop the work.
  std::function<void()> before_chunk = [] {};
};

/// Scores a model on a table. If the table lacks the target columns, only the drift is measured.
Evaluation evaluate_table(const Model& model, const std::vector<TableSource>& sources,
                          StreamOptions options, Log& log, const EvaluationOptions& wanted = {});

/// What `evaluate --json` prints.
Value evaluation_to_value(const Evaluation& evaluation, const Model& model);

}  // namespace descent
