#include "descent/model/table_prediction.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/data/split.hpp"
#include "descent/model/decode.hpp"
#include "descent/model/prediction_csv.hpp"
#include "descent/model/scorer.hpp"

namespace descent {
namespace {

std::vector<Encoder> encoders_of(const Model& model) {
  std::vector<Encoder> encoders;
  encoders.reserve(model.members.size());
  for (const Model::Member& member : model.members) {
    encoders.push_back(member.encoder);
  }
  return encoders;
}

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

/// Calls `use(stream, inference, rows_before)` for each chunk of each file.
template <class Use>
void for_chunks(const Model& model, const std::vector<TableSource>& sources,
                const StreamOptions& options, Log& log, const Use& use) {
  const std::vector<Encoder> encoders = encoders_of(model);
  Team team(usable_cores());
  std::size_t done = 0;
  for (const TableSource& source : sources) {
    RowStream stream(encoders, source, options, log);
    Inference inference(model, stream.table(), team);
    for (; stream.next(); done += stream.rows()) {
      use(stream, inference, done);
    }
    stream.report(log);
  }
}

}  // namespace

void predict_table(const Model& model, const std::vector<TableSource>& sources,
                   const StreamOptions& options, Formulas formulas,
                   const std::function<void(std::string_view)>& write, Log& log) {
  const PredictionColumns columns(model.encoder());
  CsvWriter csv(formulas);
  for (const std::string& name : options.carry) {
    csv.text(name);
  }
  columns.write_headings(csv);
  csv.end_row();

  const auto write_chunk = [&](const RowStream& stream, Inference& inference, std::size_t done) {
    for_predictions(inference, stream.rows(), done,
                    [&](std::size_t row, std::span<const double> decoded) {
                      for (std::size_t item = 0; item < options.carry.size(); ++item) {
                        csv.text(stream.carried(row, item));
                      }
                      columns.write_cells(decoded, csv);
                      csv.end_row();
                    });
    write(csv.take());
  };
  for_chunks(model, sources, options, log, write_chunk);
  write(csv.take());
}

Evaluation evaluate_table(const Model& model, const std::vector<TableSource>& sources,
                          StreamOptions options, Log& log) {
  options.with_targets = true;
  Scorer scorer(model);
  std::size_t rows = 0;
  for_chunks(model, sources, options, log,
             [&](const RowStream& stream, Inference& inference, std::size_t) {
               scorer.add(inference, first_rows(stream.rows()));
               rows += stream.rows();
             });
  if (rows == 0) {
    throw InputError(
        "no row has a target, so there is nothing to score; for rows without targets use `trainer "
        "predict`");
  }
  return {scorer.result(), scorer.confusion(), rows};
}

std::vector<Prediction> predict_rows(const Model& model, const std::vector<NamedRow>& rows) {
  const Table table = table_of_rows(encoders_of(model), rows);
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
