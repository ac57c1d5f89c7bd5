#include "descent/model/table_prediction.hpp"

#include <fmt/format.h>

#include <numeric>
#include <optional>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/model/prediction_csv.hpp"
#include "descent/model/scorer.hpp"
#include "descent/table/row_stream.hpp"
#include "descent/table/split.hpp"

namespace descent {
namespace {

Rows first_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// What one thread needs to turn chunks into CSV.
struct alignas(128) PredictionLane {
  PredictionLane(const Model& model, const Table& table, Formulas formulas)
      : inference(model, table), csv(formulas) {}

  Inference inference;
  CsvWriter csv;
};

std::string headings_of(const std::vector<std::string>& carried, const PredictionColumns& columns,
                        Formulas formulas) {
  const std::vector<std::string> own = columns.headings();
  CsvWriter csv(formulas);
  for (const std::string& name : carried) {
    if (std::ranges::count(own, name) > 0) {
      throw InputError(fmt::format(
          "cannot keep the column {}: the output has such a column of its own; rename the table's",
          quote(name)));
    }
    csv.text(name);
  }
  columns.write_headings(csv);
  csv.end_row();
  return csv.take();
}

}  // namespace

void predict_table(const Model& model, const std::vector<TableSource>& sources,
                   StreamOptions options, Formulas formulas,
                   const std::function<void(std::string_view)>& write, Log& log) {
  const PredictionColumns columns(model.encoder());
  constexpr std::size_t max_cells_of_chunk = 300'000;
  options.max_chunk_rows = max_cells_of_chunk / model.outputs() + 1;
  options.parallelism.threads = usable_cores();
  RowStream stream(*model.schema, options, log);
  // A short table needs only one.
  std::vector<std::optional<PredictionLane>> lanes(options.parallelism.threads);
  const auto predict = [&](std::size_t index) {
    const RowStream::Lane& rows = stream.lane(index);
    PredictionLane& lane =
        lanes[index] ? *lanes[index] : lanes[index].emplace(model, rows.table, formulas);
    const std::size_t carried = stream.carried_names().size();
    lane.inference.for_predictions(rows.rows_before,
                                   [&](std::size_t row, std::span<const double> decoded) {
                                     for (std::size_t item = 0; item < carried; ++item) {
                                       lane.csv.text(rows.carried[row * carried + item]);
                                     }
                                     columns.write_cells(decoded, lane.csv);
                                     lane.csv.end_row();
                                   });
  };
  // The headings wait for the first rows, and rows wait while an input seems broken, so that a
  // table that is refused leaves no output unless it is long.
  constexpr std::size_t max_held_bytes = std::size_t{1} << 22U;
  std::string held;
  bool has_headings = false;
  const auto write_held = [&] {
    if (!std::exchange(has_headings, true)) {
      held.insert(0, headings_of(stream.carried_names(), columns, formulas));
    }
    write(std::exchange(held, {}));
  };
  const auto deliver = [&](std::size_t lane) {
    held += lanes[lane]->csv.take();
    if (stream.lane(lane).table.rows() > 0 &&
        (!stream.lane(lane).drifts || held.size() > max_held_bytes)) {
      write_held();
    }
  };
  stream.read(sources, {{Stage::Order::at_once, predict}, {Stage::Order::in_turn, deliver}});
  write_held();
}

Evaluation evaluate_table(const Model& model, const std::vector<TableSource>& sources,
                          StreamOptions options, Log& log) {
  options.with_targets = true;
  options.parallelism.threads = 1;
  RowStream stream(*model.schema, options, log);
  Team team(usable_cores());
  Inference inference(model, stream.lane(0).table, team);
  Scorer scorer(model);
  std::size_t rows = 0;
  const auto add = [&](std::size_t lane) {
    scorer.add(inference, first_rows(stream.lane(lane).table.rows()));
    rows += stream.lane(lane).table.rows();
  };
  stream.read(sources, {{Stage::Order::in_turn, add}});
  if (rows == 0) {
    throw InputError(
        "no row has a target, so there is nothing to score; for rows without targets use `trainer "
        "predict`");
  }
  return {scorer.result(), scorer.confusion(), rows};
}

std::vector<Prediction> predict_rows(const Model& model, const std::vector<NamedRow>& rows) {
  return Predictor(model).predict_rows(rows);
}

Prediction predict_row(const Model& model, const NamedRow& row) {
  return Predictor(model).predict(row);
}

}  // namespace descent
