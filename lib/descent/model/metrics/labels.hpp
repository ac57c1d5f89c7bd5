#pragma once

#include "descent/features/encoder.hpp"

namespace descent {

/// Gives the targets and weights of a table's rows, as they were read. The table and the encoder
/// must outlive it.
class Labels {
 public:
  Labels(const Table& table, const Encoder& encoder)
      : table_(table), weights_(encoder.weights()), targets_(table.targets()) {
    if (!targets_.empty()) {
      classes_ = places_among(table.classes(), encoder.classes());
      weight_column_ = weights_.column.empty() ? nullptr : &table.at(weights_.column);
    }
  }

  double value(std::size_t row, std::size_t target) const {
    return targets_[target]->value_in(table_.row(row));
  }
  /// Empty for a class that the encoder lacks.
  std::optional<std::size_t> class_of(std::size_t row) const {
    const std::int32_t place =
        classes_[std::min(table_.class_in(table_.row(row)), classes_.size() - 1)];
    return place == unseen_category ? std::nullopt : std::optional<std::size_t>(place);
  }

  /// The row's own weight, not multiplied by its class's weight.
  double weight(std::size_t row) const { return weights_.of_row(weight_column_, table_.row(row)); }
  double weight_in_metrics(std::size_t row) const { return weights_.in_metrics ? weight(row) : 1; }

 private:
  const Table& table_;
  const WeightEncoding& weights_;
  std::vector<const Column*> targets_;
  std::vector<std::int32_t> classes_;
  const Column* weight_column_ = nullptr;
};

}  // namespace descent
