#include "descent/table/split/row_set.hpp"

#include <algorithm>
#include <numeric>

#include "descent/table/split/row_sample.hpp"

namespace descent {

RowSet::RowSet(const Table& table, Rows rows, Clusters clusters)
    : table_(&table), clusters_(std::move(clusters)) {
  const auto columns = table.select(Role::weight, ColumnKind::numeric);
  weights_ = columns.empty() ? nullptr : columns.front();
  set_rows(std::move(rows));
}

RowSet RowSet::unweighted(const Table& table, Rows rows) {
  RowSet set(table, {});
  set.weights_ = nullptr;
  set.set_rows(std::move(rows));
  return set;
}

void RowSet::set_rows(Rows rows) {
  rows_ = std::move(rows);
  mean_weight_ = 1;
  if (weights_ == nullptr) {
    return;
  }
  std::erase_if(rows_, [&](std::uint32_t row) { return !(weight(row) > 0); });
  double total = 0;
  for (const std::uint32_t row : rows_) {
    total += weight(row);
  }
  mean_weight_ = rows_.empty() ? 1 : total / static_cast<double>(rows_.size());
}

RowSet RowSet::sample(std::size_t most) const {
  RowSet some(*table_, {}, clusters_);
  some.weights_ = weights_;
  some.set_rows(sample_of_rows(rows_, most));
  return some;
}

Rows RowSet::resample(std::size_t most) const {
  if (std::ranges::all_of(rows_, [&](std::uint32_t row) { return weight(row) == 1; })) {
    return sample_of_rows(rows_, most);
  }
  // The total weight is cut into equal stretches, and one point is drawn in each.
  const std::size_t count = std::min(most, size());
  const double stretch = static_cast<double>(size()) / static_cast<double>(count);
  Random random(0, "resample");
  Rows drawn;
  double passed = 0;
  double next = random.uniform() * stretch;
  for (const std::uint32_t row : rows_) {
    for (passed += weight(row); next < passed && drawn.size() < count;) {
      drawn.push_back(row);
      next = (static_cast<double>(drawn.size()) + random.uniform()) * stretch;
    }
  }
  return drawn;
}

Rows consecutive_rows(std::size_t first, std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first));
  return rows;
}

}  // namespace descent
