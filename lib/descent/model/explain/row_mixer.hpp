#pragma once

#include <optional>
#include <span>
#include <vector>

#include "descent/model/batch_predictor.hpp"
#include "descent/table/editable_table.hpp"

namespace descent {

class MixedNetwork;

/// Predicts pairs of rows while the two rows of each pair exchange their cells, one column at a
/// time.
///
/// A network's first dense layer is a sum over the columns. An exchange therefore costs one update
/// of that sum, however many columns there are. That makes the cost of importance and of Shapley
/// values linear in the number of columns.
class RowMixer {
 public:
  /// The rows will come from tables with the columns of `like`. The model must outlive this.
  RowMixer(const Model& model, const Table& like);

  std::size_t max_pairs() const { return max_pairs_; }
  /// The input columns. `exchange` takes their places in this list.
  const std::vector<const Column*>& inputs() const { return inputs_; }
  const BatchPredictor& predictor() const { return *predictor_; }

  /// The first row of a pair is the one that is predicted, and the second is its donor.
  void set_pair(std::size_t pair, const Table& table, std::size_t row, const Table& donors,
                std::size_t donor);
  /// Starts mixing the first `pairs` of the pairs that were set.
  void start(std::size_t pairs);
  /// Each pair exchanges the cells of one column. `columns` lists that column for each pair.
  void exchange(std::span<const std::uint32_t> columns);
  /// Undoes the only exchange since `start` or the last `undo`, and leaves no rounding error.
  void undo(std::span<const std::uint32_t> columns);
  /// The result is valid until the next call of any function here.
  PredictedBatch predict();

 private:
  std::size_t max_pairs_;
  /// The first rows of the pairs, and from `max_pairs_` on their donors.
  EditableTable rows_;
  std::vector<const Column*> inputs_;
  std::vector<std::uint32_t> pairs_;
  /// The predictor owns them.
  std::vector<MixedNetwork*> networks_;
  std::optional<BatchPredictor> predictor_;
};

}  // namespace descent
