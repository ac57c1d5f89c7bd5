#pragma once

#include <memory>
#include <span>

#include "descent/kernels/executor.hpp"
#include "descent/model/model.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// One network of a model, bound to a table. It may compute on any device, but its results are on
/// the CPU.
class BoundNetwork {
 public:
  /// One batch of the rows that are being predicted. The batches come in order, from the first.
  struct Part {
    std::span<const std::uint32_t> all;
    std::size_t first;
    std::size_t count;
    /// Whether the weights are as they were in the last prediction.
    bool repeats_weights = false;
  };

  virtual ~BoundNetwork() = default;

  /// Says that these rows will be predicted many times. They must not move or change meanwhile.
  /// The CPU keeps them encoded if that takes at most `max_bytes`, and a GPU always does.
  virtual void expect_often(std::span<const std::uint32_t> /*rows*/, double /*max_bytes*/) {}

  /// The raw outputs of one head. Head 0 must come first.
  virtual Matrix forward(const Part& rows, std::size_t head) = 0;
  /// The targets, the weights and the table indices of the rows that were just predicted.
  virtual Batch batch(const Part& rows) const = 0;
};

/// Binds a network for batches of up to `batch_rows` rows. Variables on the executor's device are
/// read afresh for each prediction; others are copied there once. The arguments must outlive the
/// result.
std::unique_ptr<BoundNetwork> bind_network(const Model::Network& network, const Table& table,
                                           std::size_t batch_rows, kernels::Executor executor);

}  // namespace descent
