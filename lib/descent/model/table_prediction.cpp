#include "descent/model/table_prediction.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/model/decode.hpp"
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

/// Calls `use(row, decoded)` for the table's first `count` rows. `rows_before` is for messages.
template <class Use>
void for_predictions(Inference& inference, std::size_t count, std::size_t rows_before,
                     const Use& use) {
  std::vector<double> decoded(inference.model().outputs());
  inference.for_batches(first_rows(count), [&](ConstMatrix outputs, const Batch& batch) {
    for (std::size_t row = 0; row < outputs.rows; ++row) {
      decode_outputs(inference.model().encoder(), outputs.row(row), decoded);
      if (!std::ranges::all_of(decoded, [](double value) { return std::isfinite(value); })) {
        throw InputError(
            fmt::format("row {}: its numbers are so far from the training rows' that the "
                        "prediction is not finite; check their units",
                        rows_before + batch.ids[row] + 1));
      }
      use(batch.ids[row], decoded);
    }
  });
}

/// What one thread needs to turn chunks into CSV.
struct alignas(128) PredictionLane {
  PredictionLane(const Model& model, const Table& table, Formulas formulas)
      : inference(model, table), csv(formulas) {}

  Inference inference;
  CsvWriter csv;
};

}  // namespace

void predict_table(const Model& model, const std::vector<TableSource>& sources,
                   StreamOptions options, Formulas formulas,
                   const std::function<void(std::string_view)>& write, Log& log) {
  const PredictionColumns columns(model.encoder());
  CsvWriter csv(formulas);
  const std::vector<std::string> own_headings = columns.headings();
  for (const std::string& name : options.carry) {
    if (std::ranges::find(own_headings, name) != own_headings.end()) {
      throw InputError(fmt::format(
          "--keep {}: the output has such a column of its own; rename the table's", quote(name)));
    }
    csv.text(name);
  }
  columns.write_headings(csv);
  csv.end_row();

  options.parallelism.threads = usable_cores();
  RowStream stream(*model.schema, options, log);
  std::deque<PredictionLane> lanes;
  while (lanes.size() < options.parallelism.threads) {
    lanes.emplace_back(model, stream.lane(lanes.size()).table, formulas);
  }
  const auto predict = [&](std::size_t lane) {
    CsvWriter& lines = lanes[lane].csv;
    for_predictions(lanes[lane].inference, stream.lane(lane).table.rows(),
                    stream.lane(lane).rows_before,
                    [&](std::size_t row, std::span<const double> decoded) {
                      for (std::size_t item = 0; item < options.carry.size(); ++item) {
                        lines.text(stream.lane(lane).carried[row * options.carry.size() + item]);
                      }
                      columns.write_cells(decoded, lines);
                      lines.end_row();
                    });
  };
  // The headings wait for the first rows, and rows wait while an input seems broken, so that a
  // table that is refused leaves no output unless it is long.
  constexpr std::size_t max_held_bytes = std::size_t{1} << 22U;
  std::string held = csv.take();
  const auto deliver = [&](std::size_t lane) {
    held += lanes[lane].csv.take();
    if (stream.lane(lane).table.rows() > 0 &&
        (!stream.lane(lane).drifts || held.size() > max_held_bytes)) {
      write(std::exchange(held, {}));
    }
  };
  stream.read(sources, {{Stage::Order::at_once, predict}, {Stage::Order::in_turn, deliver}});
  write(held);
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
  const Table table = table_of_rows(*model.schema, rows);
  Inference inference(model, table);
  const std::vector<std::string> names = output_names(model.encoder());
  std::vector<Prediction> predictions(rows.size());
  for_predictions(inference, rows.size(), 0, [&](std::size_t row, std::span<const double> decoded) {
    predictions[row].label = predicted_label(model.encoder().task(), names, decoded);
    for (std::size_t i = 0; i < names.size(); ++i) {
      predictions[row].values[names[i]] = decoded[i];
    }
  });
  return predictions;
}

Prediction predict_row(const Model& model, const NamedRow& row) {
  return predict_rows(model, {row}).front();
}

}  // namespace descent
