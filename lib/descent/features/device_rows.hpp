#pragma once

#include "descent/features/batcher.hpp"
#include "descent/kernels/executor.hpp"

namespace descent {

/// Some of a table's rows, encoded once and kept on a GPU.
class DeviceRows {
 public:
  /// The executor's thread pool encodes them.
  DeviceRows(const Batcher& batcher, std::span<const std::uint32_t> rows,
             const kernels::Executor& executor);

  /// In the order in which they were given.
  Batch all() const { return buffer_.first(count_); }

 private:
  std::size_t count_;
  BatchBuffer buffer_;
};

/// Makes batches on a GPU, from rows that it keeps there.
class DeviceBatcher {
 public:
  /// A batch may have up to `max_rows` of these rows. The executor's device must outlive this.
  DeviceBatcher(const Batcher& batcher, std::span<const std::uint32_t> rows, std::size_t max_rows,
                kernels::Executor executor);

  /// The batch lasts until the call after the next.
  Batch gather(std::span<const std::uint32_t> rows);

 private:
  struct Target {
    BatchBuffer buffer;
    /// The places of its rows.
    DeviceArray<std::uint32_t> picks;
  };

  kernels::Executor executor_;
  DeviceRows rows_;
  /// For each row of the table, its place among `rows_`.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> picks_;
  /// They take turns, so that a batch is gathered while the one before is still in use.
  Target next_;
  Target last_;
};

}  // namespace descent
