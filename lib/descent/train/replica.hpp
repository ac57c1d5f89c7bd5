#pragma once

#include <span>

#include "descent/features/batcher.hpp"
#include "descent/nn/network.hpp"
#include "descent/train/plan.hpp"

namespace descent {

/// One copy of the network at work: rows in, gradients out. The plan must outlive it.
class Replica {
 public:
  /// Rows go through the network `max_rows` at a time.
  Replica(const NetworkPlan& plan, const Variables& variables, std::size_t max_rows,
          std::size_t threads);

  /// Sets the gradients to those of the rows' mean loss, and returns the sum of their losses.
  /// The running statistics of batch normalization follow these rows only if asked to.
  double compute(std::span<const std::uint32_t> rows, std::int64_t step,
                 bool tracks_statistics = false);

  /// Sets the running statistics to their means over the first whole batches of these rows.
  void estimate_statistics(std::span<const std::uint32_t> rows);

  const Gradients& gradients() const { return network_.gradients(); }
  Team& team() { return team_; }

 private:
  std::size_t max_rows_;
  /// Under batch normalization, one row that is left over joins the batch before it.
  std::size_t capacity_;
  Random masks_;
  Team team_;
  Batcher batcher_;
  BatchBuffer buffer_;
  Network network_;
  LossMeter meter_;
};

}  // namespace descent
