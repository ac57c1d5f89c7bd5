#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "descent/features/category_encoding.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// A cheap test of which generated features are worth an input. It fits an additive model of the
/// table's own columns to a sample of the rows, and keeps the residuals. A candidate's gain is the
/// share of the residuals that its quantile bins explain.
class Screen {
 public:
  /// Writes the values of a candidate, by its index, for the sample's rows. NaN is a missing one.
  using Values = std::function<void(std::size_t candidate, std::span<float> values)>;

  struct Choice {
    std::size_t candidate = 0;
    /// Its share of the unexplained variance, beyond chance, when it was chosen.
    double gain = 0;
  };

  Screen(RowSet sample, const std::vector<CategoryEncoding>& categories);

  const RowSet& sample() const { return sample_; }
  /// What a column gained when the additive model took it in.
  double gain_of(const Column& column) const { return column_gains_.at(column.slot); }
  /// What these values would gain now. It is about 0 for noise.
  double gain_of(std::span<const float> values) const { return gain_of(bins_of(values)); }

  /// Chooses candidates greedily, as long as the best gain stands out from chance. After each
  /// choice, half of its effect is removed from the residuals, so that the next choice is not a
  /// near copy.
  std::vector<Choice> choose(std::size_t candidates, const Values& values_of, std::size_t most);

 private:
  using Bins = std::vector<std::uint8_t>;

  static Bins bins_of(std::span<const float> values);
  void fit_additive_model(const std::vector<CategoryEncoding>& categories);
  /// For each bin, its weight and then each output's weighted sum of residuals.
  std::vector<double> sums_by(const Bins& bins) const;
  double gain_of(const Bins& bins, double design_effect = 1) const;
  /// How many times as much these bins explain by chance as they would in independent rows of equal
  /// weight. It is at least 1.
  double design_effect_of(const Bins& bins) const;
  void explain(const Bins& bins, double share);

  RowSet sample_;
  std::size_t outputs_;
  std::vector<float> weights_;
  /// Pairs of a cluster and the index of one of the sample's rows, sorted.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_cluster_;
  /// Row by row.
  std::vector<float> residuals_;
  /// The residuals' weighted sum of squares.
  double squares_ = 0;
  /// By slot.
  std::vector<double> column_gains_;
};

}  // namespace descent
