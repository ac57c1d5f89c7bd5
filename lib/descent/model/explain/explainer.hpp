#pragma once

#include <functional>

#include "descent/model/batch_predictor.hpp"

namespace descent {

/// Rows that stand in for the training rows, as cells of the table. Each column takes evenly spaced
/// quantiles of its histogram, in an order of its own (a Latin hypercube).
std::vector<std::vector<float>> background_rows(const Model& model, const Table& table);

/// Shapley values of a model's input columns, where an absent column takes a background row's
/// cell. Up to four columns they are exact. Beyond, they are the mean over one order of the columns
/// and its reverse for each background row, which is exact for interactions of two columns.
class Explainer {
 public:
  /// Takes a row's place, and the baseline followed by each input's contribution.
  using Use = std::function<void(std::size_t, std::span<const double>)>;

  /// `output` names the class, label or target to explain. Without it, that is the only target, the
  /// positive class, or each row's predicted class. The first two arguments must outlive it.
  Explainer(const Model& model, const Table& table, const std::optional<std::string>& output);

  /// For all rows that the table shows now.
  void for_rows(const Use& use);

 private:
  /// A row with the first `size` columns of an order, and the rest from a background row.
  struct Coalition {
    std::size_t background = 0;
    std::size_t order = 0;
    std::size_t size = 0;
  };

  /// A coalition's prediction, times the weight, counts into one of the results.
  struct Term {
    std::size_t coalition = 0;
    std::size_t result = 0;
    double weight = 0;
  };

  std::size_t add_order(const std::vector<std::size_t>& columns);
  std::size_t add_coalition(Coalition coalition);
  void add_subsets(std::size_t background, std::size_t empty);
  void add_walk(std::size_t background, std::size_t empty, const std::vector<std::size_t>& columns,
                double weight);
  void fill(std::size_t row, const Coalition& coalition, std::span<float> cells) const;

  const Table& table_;
  std::vector<const Column*> inputs_;
  std::vector<std::vector<float>> background_;
  std::optional<std::size_t> output_;
  /// For each order, the rank of each cell's column.
  std::vector<std::vector<std::uint32_t>> ranks_;
  /// The first is the row itself.
  std::vector<Coalition> coalitions_;
  std::vector<Term> terms_;
  Table mixed_;
  BatchPredictor predictor_;
};

}  // namespace descent
