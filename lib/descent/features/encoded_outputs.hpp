#pragma once

#include <cstdint>
#include <vector>

#include "descent/table/split/row_set.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// What a target encoding estimates: each numeric target, or each class but for the second of two.
class EncodedOutputs {
 public:
  explicit EncodedOutputs(const Table& table) : table_(&table), targets_(table.targets()) {
    const std::size_t classes = targets_.front()->categories.size();
    count_ = classes > 0 ? (classes == 2 ? 1 : classes) : targets_.size();
  }

  std::size_t count() const { return count_; }
  float of(std::uint32_t row, std::size_t output) const {
    const std::span<const float> cells = table_->row(row);
    if (!targets_.front()->has_categories()) {
      return cells[targets_[output]->slot];
    }
    return static_cast<std::size_t>(cells[targets_.front()->slot]) == output ? 1 : 0;
  }

 private:
  const Table* table_;
  std::vector<const Column*> targets_;
  std::size_t count_;
};

/// A training row's target encoding is fitted without its fold, of so many.
inline constexpr std::size_t encoding_folds = 5;

/// A row's whole cluster is left out with it, since its group or its copies would give its target
/// away.
inline std::size_t encoding_fold_of(const RowSet::Clusters& clusters, std::uint32_t row) {
  return (std::uint64_t{cluster_of(clusters, row)} * 0x9E3779B97F4A7C15U >> 32U) % encoding_folds;
}

}  // namespace descent
