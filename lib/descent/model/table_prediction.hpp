#pragma once

#include <functional>

#include "descent/core/log.hpp"
#include "descent/io/table_source.hpp"
#include "descent/model/evaluation.hpp"
#include "descent/model/predictor.hpp"
#include "descent/model/row_predictor.hpp"
#include "descent/table/stream_options.hpp"

// These functions apply a saved model to raw input: to files of any length, in constant memory, or
// to single rows.
namespace descent {

/// Writes the predictions as CSV, a piece at a time, in the order of the rows. Each row has the
/// columns of `options.carry`, and then those of the prediction. It uses every core, but calls
/// `write` from one thread at a time.
void predict_table(const Model& model, const std::vector<TableSource>& sources,
                   StreamOptions options, Formulas formulas,
                   const std::function<void(std::string_view)>& write, Log& log,
                   const PredictionOptions& wanted = {});

/// Like `predict_table`, but writes a Parquet or Arrow file, as the extension of `path` says. A
/// carried column keeps the type that it has in the first source.
void predict_to_arrow_file(const Model& model, const std::vector<TableSource>& sources,
                           StreamOptions options, const std::filesystem::path& path, Log& log,
                           const PredictionOptions& wanted = {});

/// Predictions in memory.
struct PredictionTable {
  /// The headings of the columns of `numbers`.
  std::vector<std::string> headings{};
  /// Each row's predicted class or labels. It is empty if the predictions have none.
  std::vector<std::string> labels{};
  /// The predicted numbers, row after row.
  std::vector<double> numbers{};

  /// Appends the predictions for the first `rows` rows of the predictor's table.
  void add(RowPredictor& predictor, std::size_t rows, std::size_t rows_before = 0);
};

/// Hands `use` the predictions a part at a time, in order. The first part has only the headings.
void predict_in_parts(const Model& model, const std::vector<TableSource>& sources,
                      StreamOptions options, Log& log, const PredictionOptions& wanted,
                      const std::function<void(PredictionTable&)>& use);

/// These two create a Predictor for just one call.
std::vector<Prediction> predict_rows(const Model& model, const std::vector<NamedRow>& rows);
Prediction predict_row(const Model& model, const NamedRow& row);

}  // namespace descent
