#include "descent/features/row_cache.hpp"

#include <algorithm>
#include <bit>

namespace descent {
namespace {

/// Calls `use(part, first)` for each part of a batch's row. `first` counts the words before it.
template <class Use>
void for_parts_of_row(const Batch& batch, std::size_t row, const Use& use) {
  const std::size_t inputs = batch.numbers.cols + batch.codes.cols;
  use(batch.numbers.row(row), 0);
  use(batch.codes.row(row), batch.numbers.cols);
  use(batch.targets.row(row), inputs);
  use(batch.weights.subspan(row, 1), inputs + batch.targets.cols);
}

}  // namespace

RowCache::RowCache(const Batcher& batcher, std::size_t rows, double max_bytes)
    : batcher_(&batcher),
      width_(batcher.shape().numbers + batcher.shape().categories.size() + batcher.shape().targets +
             1) {
  const std::size_t words = rows * width_ + batcher.table().rows();
  if (batcher.is_costly() && static_cast<double>(words * sizeof(std::uint32_t)) <= max_bytes) {
    places_.assign(batcher.table().rows(), absent);
    words_.reserve(rows * width_);
  }
}

void RowCache::fill(std::span<const std::uint32_t> rows, const Batch& batch, ThreadPool& pool) {
  const auto is_absent = [this](std::uint32_t row) { return places_[row] == absent; };
  if (!places_.empty() && std::ranges::count_if(rows, is_absent) == 0) {
    copy_to(rows, batch);
    return;
  }
  batcher_->fill(rows, batch, pool);
  keep(batch);
}

void RowCache::keep(const Batch& batch) {
  for (std::size_t row = 0; row < batch.rows() && words_.size() + width_ <= words_.capacity();
       ++row) {
    if (std::uint32_t& place = places_[batch.ids[row]]; place == absent) {
      const std::size_t start = words_.size();
      place = static_cast<std::uint32_t>(start / width_);
      words_.resize(start + width_);
      for_parts_of_row(batch, row, [&](auto part, std::size_t first) {
        std::ranges::transform(part, &words_[start + first],
                               [](auto word) { return std::bit_cast<std::uint32_t>(word); });
      });
    }
  }
}

void RowCache::copy_to(std::span<const std::uint32_t> rows, const Batch& batch) const {
  // Shuffled rows are each a cache miss, so a row is asked for some time before it is needed.
  constexpr std::size_t rows_ahead = 16;
  constexpr std::size_t words_per_line = 16;
  const std::size_t prefetched = std::min(width_, 8 * words_per_line);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::uint32_t* next =
        &words_[places_[rows[std::min(row + rows_ahead, rows.size() - 1)]] * width_];
    for (std::size_t word = 0; word < prefetched; word += words_per_line) {
      __builtin_prefetch(next + word);
    }
    __builtin_prefetch(next + prefetched - 1);
    const std::uint32_t* own = &words_[places_[rows[row]] * width_];
    for_parts_of_row(batch, row, [&]<class T>(std::span<T> part, std::size_t first) {
      std::transform(own + first, own + first + part.size(), part.begin(),
                     [](std::uint32_t word) { return std::bit_cast<T>(word); });
    });
    batch.ids[row] = rows[row];
  }
}

}  // namespace descent
