#pragma once

#include <vector>

#include "descent/core/log.hpp"
#include "descent/io/table_source.hpp"
#include "descent/model/explain/explainer.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/table/stream_options.hpp"

namespace descent {

/// The rows of a table as a background. Of a long table it keeps a random sample.
EditableTable read_background(const Model& model, const std::vector<TableSource>& sources,
                              StreamOptions options, Log& log);

/// For each input column, the mean size of its contributions to a table's rows, the largest first.
Metrics summarize_contributions(const Model& model, const std::vector<TableSource>& sources,
                                const StreamOptions& options, Log& log,
                                const std::shared_ptr<const Explainer>& explainer);

}  // namespace descent
