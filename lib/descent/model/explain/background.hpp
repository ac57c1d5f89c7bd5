#pragma once

#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/model/histogram.hpp"
#include "descent/table/editable_table.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

struct Model;

/// What a model keeps of its training rows in order to explain a prediction. The rows are
/// synthetic: each column has the distribution that it has in training, and follows the one earlier
/// column that tells the most about it (a tree, as in Chow and Liu, 1968). A number is the mean of
/// at least five neighbouring cells, so a rare one is never kept as it is.
struct Background {
  /// For each of the model's histograms a line, with that cell of each row. It is one text so that
  /// loading a model need not parse it.
  std::string cells;
  /// The mean prediction for the training rows, for each output.
  std::vector<double> mean;

  void declare(Options& options);
};

/// The model must have its histograms.
Background make_background(const Model& model, const RowSet& rows);

/// The model's background rows, under the columns of `inputs`. A model that has none gets rows
/// whose columns are drawn from their histograms independently.
EditableTable background_rows(const Model& model, const Table& inputs);

/// So many rows are enough to stand for a table with so many cells in a row.
std::size_t background_size(std::size_t width);

/// For each output.
std::vector<double> mean_prediction(const Model& model, const Table& table, const Rows& rows);

}  // namespace descent
