#pragma once

#include "descent/features/batcher.hpp"
#include "descent/kernels/executor.hpp"

namespace descent {

/// Some of a table's rows, encoded once and kept on a GPU.
class DeviceRows {
 public:
  /// The executor's team encodes them.
  DeviceRows(const Batcher& batcher, const RowShape& shape, std::span<const std::uint32_t> rows,
             const kernels::Executor& executor);

  /// In the order in which they were given.
  Batch all() const { return buffer_.first(count_); }

 private:
  std::size_t count_;
  BatchBuffer buffer_;
};

/// Fills batches on a GPU as a Batcher does on the CPU, from rows that it keeps there.
class DeviceBatcher {
 public:
  /// A batch may have up to `max_rows` of these rows. The executor's device must outlive this.
  DeviceBatcher(const Batcher& batcher, const RowShape& shape, std::span<const std::uint32_t> rows,
                std::size_t max_rows, kernels::Executor executor);

  void fill(std::span<const std::uint32_t> rows, const Batch& batch);

 private:
  kernels::Executor executor_;
  DeviceRows rows_;
  /// For each row of the table, its place among `rows_`.
  std::vector<std::uint32_t> places_;
  /// The places of a batch's rows, on both sides.
  std::vector<std::uint32_t> picks_;
  DeviceArray<std::uint32_t> device_picks_;
};

}  // namespace descent
