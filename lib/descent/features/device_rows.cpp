#include "descent/features/device_rows.hpp"

#include <algorithm>

namespace descent {

DeviceRows::DeviceRows(const Batcher& batcher, std::span<const std::uint32_t> rows,
                       const kernels::Executor& executor)
    : count_(rows.size()), buffer_(batcher.shape(), count_, executor.device()) {
  const RowShape& shape = batcher.shape();
  constexpr std::size_t cells_at_once = 1 << 18;
  const std::size_t at_once =
      std::min(count_, cells_at_once / (shape.numbers + shape.categories.size() + 1) + 1);
  const BatchBuffer on_cpu(shape, at_once);
  for (std::size_t first = 0; first < count_; first += at_once) {
    const Batch part = on_cpu.first(std::min(at_once, count_ - first));
    batcher.fill(rows.subspan(first, part.rows()), part, executor.pool());
    copy_batch(all().row_range(first, part.rows()), executor.device(), part, Device());
  }
}

DeviceBatcher::DeviceBatcher(const Batcher& batcher, std::span<const std::uint32_t> rows,
                             std::size_t max_rows, kernels::Executor executor)
    : executor_(executor),
      rows_(batcher, rows, executor),
      places_(std::ranges::max(rows) + std::size_t{1}),
      next_{{batcher.shape(), max_rows, executor.device()}, {max_rows, executor.device()}},
      last_{{batcher.shape(), max_rows, executor.device()}, {max_rows, executor.device()}} {
  for (std::uint32_t place = 0; place < rows.size(); ++place) {
    places_[rows[place]] = place;
  }
}

Batch DeviceBatcher::gather(std::span<const std::uint32_t> rows) {
  picks_.resize(rows.size());
  std::ranges::transform(rows, picks_.begin(), [&](std::uint32_t row) { return places_[row]; });
  next_.picks.write(picks_);
  const Batch batch = next_.buffer.first(rows.size());
  for_each_part(batch, rows_.all(),
                [&](auto to, auto from) { executor_.gather(to, from, next_.picks.data()); });
  std::swap(next_, last_);
  return batch;
}

}  // namespace descent
