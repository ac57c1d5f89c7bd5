#pragma once

#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/model/histogram.hpp"
#include "descent/table/editable_table.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

struct Model;

/// Synthetic rows that stand in for the training rows when a model explains a prediction. Each
/// column has the distribution that it had in training. It depends on the one earlier column that
/// tells the most about it (a tree, as in Chow and Liu, 1968). Each number is the mean of at least
/// five neighbouring cells, so a rare value is never stored as it is.
struct Background {
  /// The rows' cells, with one line for each of the model's histograms. A line has that histogram's
  /// cell of every row. They are kept as one text so that loading a model need not parse them.
  std::string cells;
  /// The mean prediction for the training rows, for each output.
  std::vector<double> mean;

  void declare(Options& options);
};

/// The model must have its histograms.
Background make_background(const Model& model, const RowSet& rows);

/// Returns the model's background rows, with the columns of `inputs`. If the model has no
/// background, each column is drawn independently from its histogram.
EditableTable background_rows(const Model& model, const Table& inputs);

/// How many background rows are enough for a table with `width` cells in a row.
std::size_t background_size(std::size_t width);

/// Returns the mean prediction over `rows`, for each output.
std::vector<double> mean_prediction(const Model& model, const Table& table, const Rows& rows);

}  // namespace descent
