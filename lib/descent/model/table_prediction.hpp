#pragma once

#include <functional>

#include "descent/core/log.hpp"
#include "descent/io/table_source.hpp"
#include "descent/model/evaluation.hpp"
#include "descent/model/predictor.hpp"
#include "descent/model/row_predictor.hpp"
#include "descent/table/stream_options.hpp"

// A saved model on raw input: files of any length in constant memory, or single rows.
namespace descent {

/// Writes CSV, a piece at a time: the carried columns, then the answer's, for each row in
/// order. It uses every core, and calls `write` from one thread at a time.
void predict_table(const Model& model, const std::vector<TableSource>& sources,
                   StreamOptions options, Formulas formulas,
                   const std::function<void(std::string_view)>& write, Log& log,
                   const PredictionOptions& wanted = {});

/// The same as a Parquet or Arrow file, as its extension says. A carried column keeps the type that
/// it has in the first source.
void predict_to_arrow_file(const Model& model, const std::vector<TableSource>& sources,
                           StreamOptions options, const std::filesystem::path& path, Log& log,
                           const PredictionOptions& wanted = {});

/// The same in memory.
struct PredictionTable {
  /// Of the numbers.
  std::vector<std::string> headings{};
  /// One for each row, or none.
  std::vector<std::string> labels{};
  /// Row after row.
  std::vector<double> numbers{};

  /// Appends the predictions for so many rows.
  void add(RowPredictor& predictor, std::size_t rows, std::size_t rows_before = 0);
};

/// Hands `use` the predictions a part at a time, in order. The first part has only the headings.
void predict_in_parts(const Model& model, const std::vector<TableSource>& sources,
                      StreamOptions options, Log& log, const PredictionOptions& wanted,
                      const std::function<void(PredictionTable&)>& use);

/// These two make a Predictor for one call.
std::vector<Prediction> predict_rows(const Model& model, const std::vector<NamedRow>& rows);
Prediction predict_row(const Model& model, const NamedRow& row);

}  // namespace descent
