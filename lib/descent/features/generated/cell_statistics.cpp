#include "descent/features/generated/cell_statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "descent/features/encoded_outputs.hpp"
#include "descent/features/moments.hpp"

namespace descent {
namespace {

constexpr std::size_t periods = 10;
/// Beyond so many classes there are only counts.
constexpr std::size_t max_averaged_outputs = 8;

/// Rows of one time are in one period.
std::vector<std::uint8_t> periods_of(const RowSet& rows, const DataOptions& options) {
  const Column* column = options.time ? &rows.table().at(*options.time) : nullptr;
  std::vector<double> times;
  for (const std::uint32_t row : rows.rows()) {
    times.push_back(column != nullptr ? column->value_in(rows.table().row(row)) : row);
  }
  std::vector<double> sorted = times;
  std::ranges::sort(sorted);
  std::vector<std::uint8_t> folds;
  for (const double time : times) {
    folds.push_back(static_cast<std::uint8_t>(
        periods * (std::ranges::lower_bound(sorted, time) - sorted.begin()) / sorted.size()));
  }
  return folds;
}

struct Totals {
  float rows = 0;
  float weight = 0;
  float sum = 0;

  void add(const Totals& other, float factor = 1) {
    rows += factor * other.rows;
    weight += factor * other.weight;
    sum += factor * other.sum;
  }
};

}  // namespace

CellStatistics::Cells CellStatistics::Cells::of(std::span<const std::int64_t> row_keys) {
  // Open addressing, as this is most of the screening's work. A bucket holds its cell plus 1.
  std::vector<std::uint32_t> buckets(std::bit_ceil(2 * row_keys.size()));
  const int shift = 64 - std::countr_zero(buckets.size());
  Cells cells;
  cells.of_row.reserve(row_keys.size());
  for (const std::int64_t key : row_keys) {
    std::size_t bucket =
        static_cast<std::uint64_t>(key) * 0x9E3779B97F4A7C15U >> static_cast<unsigned>(shift);
    while (buckets[bucket] != 0 && cells.keys[buckets[bucket] - 1] != key) {
      bucket = (bucket + 1) & (buckets.size() - 1);
    }
    if (buckets[bucket] == 0) {
      cells.keys.push_back(key);
      buckets[bucket] = static_cast<std::uint32_t>(cells.keys.size());
    }
    cells.of_row.push_back(buckets[bucket] - 1);
  }
  return cells;
}

CellStatistics::CellStatistics(const RowSet& rows, const DataOptions& options)
    : fold_count_(options.split_kind() == SplitKind::time ? periods : encoding_folds),
      are_periods_(options.split_kind() == SplitKind::time),
      min_rows_(options.min_category_rows.given.value_or(5)) {
  for (const std::uint32_t row : rows.rows()) {
    weights_.push_back(static_cast<float>(rows.weight(row)));
    folds_.push_back(static_cast<std::uint8_t>(encoding_fold_of(rows.clusters(), row)));
  }
  folds_ = are_periods_ ? periods_of(rows, options) : folds_;
  const EncodedOutputs outputs(rows.table());
  for (std::size_t output = 0; output < outputs.count() && outputs.count() <= max_averaged_outputs;
       ++output) {
    CellMoments moments;
    for (const std::uint32_t row : rows.rows()) {
      moments.add(outputs.of(row, output), rows.weight(row));
    }
    std::ranges::transform(rows.rows(), std::back_inserter(targets_.emplace_back()),
                           [&](std::uint32_t row) {
                             return static_cast<float>((outputs.of(row, output) - moments.mean()) /
                                                       moments.deviation());
                           });
  }
}

CellStatistics::Values CellStatistics::measure(const Cells& cells,
                                               std::optional<std::size_t> output) const {
  // For each cell and last for all rows, the totals of the folds before each fold, and of all.
  const std::size_t stride = fold_count_ + 1;
  std::vector<Totals> before((cells.keys.size() + 1) * stride);
  Totals* all = &before[cells.keys.size() * stride];
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    if (const float target = output ? targets_[*output][row] : 0; std::isfinite(target)) {
      const Totals own{1, weights_[row], weights_[row] * target};
      before[cells.of_row[row] * stride + folds_[row] + 1].add(own);
      all[folds_[row] + 1].add(own);
    }
  }
  for (std::size_t first = 0; first < before.size(); first += stride) {
    for (std::size_t fold = 1; fold < stride; ++fold) {
      before[first + fold].add(before[first + fold - 1]);
    }
  }
  const auto seen_by = [&](const Totals* totals, std::size_t fold) {
    Totals seen = totals[fold];
    if (!are_periods_) {
      seen.add(totals[fold_count_]);
      seen.add(totals[fold + 1], -1);
    }
    return seen;
  };
  // A count is scaled from the rows that were seen to all rows.
  const auto value_of = [&](const Totals& cell, const Totals& seen) {
    constexpr float smoothing = 10;
    return cell.rows < static_cast<float>(min_rows_) ? 0
           : output                                  ? cell.sum / (cell.weight + smoothing)
                    : std::log1p(cell.weight * all[fold_count_].weight / seen.weight);
  };
  Values values{std::vector<float>(weights_.size()), std::vector<float>(cells.keys.size())};
  // The rows of a cell and a fold share their value.
  std::vector<float> known(cells.keys.size() * fold_count_, NAN);
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    float& value = known[cells.of_row[row] * fold_count_ + folds_[row]];
    if (std::isnan(value)) {
      value = value_of(seen_by(&before[cells.of_row[row] * stride], folds_[row]),
                       seen_by(all, folds_[row]));
    }
    values.of_row[row] = value;
  }
  for (std::size_t cell = 0; cell < cells.keys.size(); ++cell) {
    values.of_cell[cell] = value_of(before[cell * stride + fold_count_], all[fold_count_]);
  }
  return values;
}

}  // namespace descent
