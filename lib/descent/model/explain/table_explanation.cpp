#include "descent/model/explain/table_explanation.hpp"

#include <algorithm>
#include <cmath>

#include "descent/core/random.hpp"
#include "descent/model/table_prediction.hpp"
#include "descent/table/row_stream.hpp"

namespace descent {

EditableTable read_background(const Model& model, const std::vector<TableSource>& sources,
                              StreamOptions options, Log& log) {
  options.carry.clear();
  RowStream stream(*model.schema, std::move(options), log);
  const Table& chunk = stream.lane(0).table;
  const std::size_t most = std::clamp<std::size_t>(4'000'000 / chunk.row(0).size(), 512, 20'000);
  EditableTable rows(chunk, 0);
  Random random(0, "background");
  // Reservoir sampling (Vitter, 1985).
  const auto sample = [&](std::size_t) {
    const std::size_t before = stream.lane(0).rows_before;
    rows.resize(std::min(most, before + chunk.rows()));
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      const std::size_t place = before + row < most ? before + row : random.below(before + row + 1);
      if (place < most) {
        rows.set_row(place, chunk, row);
      }
    }
  };
  stream.read(sources, {{Stage::Order::in_turn, sample}});
  if (rows.rows() == 0) {
    throw InputError("the background has no rows; give it some that are like the training rows");
  }
  return rows;
}

Metrics summarize_contributions(const Model& model, const std::vector<TableSource>& sources,
                                const StreamOptions& options, Log& log,
                                const std::shared_ptr<const Explainer>& explainer) {
  Metrics sizes;
  for (const std::string& column : explainer->columns()) {
    sizes.push_back({column});
  }
  double rows = 0;
  predict_in_parts(model, sources, options, log, {.explainer = explainer},
                   [&](PredictionTable& part) {
                     // Each row begins with its baseline.
                     for (std::size_t first = 1; first < part.numbers.size();
                          first += sizes.size() + 1, ++rows) {
                       for (std::size_t column = 0; column < sizes.size(); ++column) {
                         sizes[column].value += std::abs(part.numbers[first + column]);
                       }
                     }
                   });
  if (rows == 0) {
    throw InputError("the table has no rows, so there is nothing to summarize");
  }
  for (Metric& size : sizes) {
    size.value /= rows;
  }
  std::ranges::stable_sort(sizes, std::greater(), &Metric::value);
  return sizes;
}

}  // namespace descent
