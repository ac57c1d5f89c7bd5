#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/model/explain/row_mixer.hpp"
#include "descent/model/model.hpp"

namespace descent {

/// Computes Shapley values of a model's input columns. A column that is left out takes its cell
/// from a background row.
///
/// A walk turns a background row into the row to be explained, one column at a time, and credits
/// each change of the prediction to that column. From each background row, it walks in one order of
/// the columns and in the reverse order. That is exact for interactions of two columns. With up to
/// four columns, it walks in every order. The walks start from only a few background rows: those
/// that represent all of them best, with weights.
class Explainer {
 public:
  /// A function that takes a row's index, and the baseline followed by each input's contribution.
  using Use = std::function<void(std::size_t, std::span<const double>)>;

  /// `output` names the class, label or target to explain. By default that is the only target, the
  /// positive class, or each row's predicted class. If `rows` are given, these real rows replace
  /// the model's own background. The model must outlive the explainer.
  Explainer(const Model& model, const std::optional<std::string>& output,
            std::optional<EditableTable> rows = std::nullopt);

  /// The names of the inputs, in the order of their contributions.
  std::vector<std::string> columns() const;
  /// Explains every row of a table that was read with the model's schema. Several threads may call
  /// it at once.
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
  /// The baseline of each output.
  std::vector<double> baselines_;
  std::vector<Walk> walks_;
};

}  // namespace descent
