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
  Replica(const MemberPlan& plan, const Variables& variables, std::size_t max_rows,
          std::size_t threads);

  /// Sets the gradients to those of the rows' mean loss, and returns the sum of their losses.
  double compute(std::span<const std::uint32_t> rows, std::int64_t step);

  const Gradients& gradients() const { return network_.gradients(); }
  Team& team() { return team_; }

 private:
  std::size_t max_rows_;
  Random masks_;
  Team team_;
  Batcher batcher_;
  BatchBuffer buffer_;
  Network network_;
  LossMeter meter_;
};

}  // namespace descent
