#include "descent/model/table_prediction.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/data/split.hpp"
#include "descent/model/decode.hpp"
#include "descent/model/prediction_csv.hpp"
#include "descent/model/scorer.hpp"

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

  const std::vector<Encoder> encoders = model.encoders();
  options.sharing.threads = usable_cores();
  // The headings wait for the first rows, so that a table that is refused leaves no output.
  std::string headings = csv.take();
  std::size_t done = 0;
  for (const TableSource& source : sources) {
    RowStream stream(encoders, source, options, log);
    std::deque<PredictionLane> lanes;
    while (lanes.size() < options.sharing.threads) {
      lanes.emplace_back(model, stream.table(lanes.size()), formulas);
    }
    const auto predict = [&, done](std::size_t lane) {
      CsvWriter& lines = lanes[lane].csv;
      for_predictions(lanes[lane].inference, stream.rows(lane), done + stream.rows_before(lane),
                      [&](std::size_t row, std::span<const double> decoded) {
                        for (std::size_t item = 0; item < options.carry.size(); ++item) {
                          lines.text(stream.carried(row, item, lane));
                        }
                        columns.write_cells(decoded, lines);
                        lines.end_row();
                      });
    };
    const auto deliver = [&](std::size_t lane) {
      if (stream.rows(lane) > 0) {
        write(std::exchange(headings, {}) + lanes[lane].csv.take());
        done += stream.rows(lane);
      }
    };
    stream.for_chunks({{Stage::Order::at_once, predict}, {Stage::Order::in_turn, deliver}});
    stream.report(log);
  }
  write(headings);
}

Evaluation evaluate_table(const Model& model, const std::vector<TableSource>& sources,
                          StreamOptions options, Log& log) {
  options.with_targets = true;
  Scorer scorer(model);
  std::size_t rows = 0;
  const std::vector<Encoder> encoders = model.encoders();
  Team team(usable_cores());
  for (const TableSource& source : sources) {
    RowStream stream(encoders, source, options, log);
    Inference inference(model, stream.table(), team);
    for (; stream.next(); rows += stream.rows()) {
      scorer.add(inference, first_rows(stream.rows()));
    }
    stream.report(log);
  }
  if (rows == 0) {
    throw InputError(
        "no row has a target, so there is nothing to score; for rows without targets use `trainer "
        "predict`");
  }
  return {scorer.result(), scorer.confusion(), rows};
}

std::vector<Prediction> predict_rows(const Model& model, const std::vector<NamedRow>& rows) {
  const Table table = table_of_rows(model.encoders(), rows);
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
