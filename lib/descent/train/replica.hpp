#pragma once

#include <span>

#include "descent/features/device_rows.hpp"
#include "descent/features/row_cache.hpp"
#include "descent/nn/network.hpp"
#include "descent/train/job.hpp"

namespace descent {

/// One copy of the network at work: rows in, gradients out. The job must outlive it.
class Replica {
 public:
  /// Rows go through the network `max_rows` at a time, on the variables' device. It can remember
  /// so many losses, and keep encoded rows in so many bytes.
  Replica(const NetworkJob& job, const Variables& variables, std::size_t max_rows,
          std::size_t threads, std::size_t losses = 1, double cache_bytes = 0);

  /// Sets the gradients to those of the rows' mean loss, and the loss at the place `loss` to the
  /// sum of theirs. The running statistics of batch normalization follow these rows only if asked.
  void compute(std::span<const std::uint32_t> rows, std::int64_t step,
               bool tracks_statistics = false, std::size_t loss = 0);
  /// This waits for a GPU.
  std::span<const double> losses() { return meter_.totals(); }

  /// Sets the running statistics to their means over the first whole batches of these rows.
  void estimate_statistics(std::span<const std::uint32_t> rows);

  const Gradients& gradients() const { return network_.gradients(); }
  ThreadPool& pool() { return pool_; }

 private:
  Batch fill(std::span<const std::uint32_t> rows);

  std::size_t max_rows_;
  /// Under batch normalization, one row that is left over joins the batch before it.
  std::size_t capacity_;
  Random masks_;
  bool allows_bf16_;
  ThreadPool pool_;
  Device device_;
  kernels::Executor executor_{device_, pool_};
  Batcher batcher_;
  /// The CPU fills the buffer through the cache. A GPU has the other batcher instead.
  RowCache cache_;
  BatchBuffer buffer_;
  std::optional<DeviceBatcher> device_batcher_;
  Network network_;
  LossMeter meter_;
};

}  // namespace descent
