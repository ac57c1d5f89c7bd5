#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/model/explain/row_mixer.hpp"
#include "descent/model/model.hpp"

namespace descent {

/// Shapley values of a model's input columns, where an absent column takes a background row's cell.
///
/// A walk goes from a background row to the row that is explained, one column at a time, and
/// credits each change of the prediction to its column. Each background row takes one order of the
/// columns and its reverse, which is exact for interactions of two columns. Up to four columns it
/// takes all orders. Only a few background rows are walked from: those that stand best for all of
/// them, with weights.
class Explainer {
 public:
  /// Takes a row's place, and the baseline followed by each input's contribution.
  using Use = std::function<void(std::size_t, std::span<const double>)>;

  /// `output` names the class, label or target to explain. Without it, that is the only target, the
  /// positive class, or each row's predicted class. `rows` are real rows to take the place of the
  /// model's own background. The model must outlive this.
  Explainer(const Model& model, const std::optional<std::string>& output,
            std::optional<EditableTable> rows = std::nullopt);

  /// The names of the inputs, in the order of their contributions.
  std::vector<std::string> columns() const;
  /// For all rows of a table that was read with the model's schema. Threads may call it at once.
  void for_rows(const Table& table, const Use& use) const;

 private:
  struct Walk {
    std::size_t background_row = 0;
    Rows order;
    double weight = 1;
  };
  /// One walk to one row, and the sums that its weighted changes of an output are added to.
  struct Task {
    const Walk* walk;
    std::size_t row;
    std::size_t output;
    std::span<double> sums;
  };

  std::vector<Walk> walks_from(std::size_t background_row, std::size_t pairs) const;
  void choose_walks();
  std::vector<double> describe_candidates(const Rows& candidates) const;
  void take_walks(RowMixer& mixer, const Table& table, std::span<const Task> tasks) const;
  void close_gap(double prediction, std::span<double> parts) const;

  const Model& model_;
  std::optional<std::size_t> output_;
  /// Whether the background has no free text, as the model keeps none.
  bool lacks_texts_;
  EditableTable background_;
  std::vector<const Column*> inputs_;
  /// For each output.
  std::vector<double> baselines_;
  std::vector<Walk> walks_;
};

}  // namespace descent
