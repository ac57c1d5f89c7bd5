#pragma once

#include <deque>

#include "descent/optim/accumulator.hpp"
#include "descent/optim/cluster.hpp"
#include "descent/train/replica.hpp"

namespace descent {

/// Turns a step's rows into one update of the variables, sharing them among ranks and workers.
class Stepper {
 public:
  /// So many steps may be taken on a GPU before their losses are asked for.
  static constexpr std::size_t max_steps_ahead = 256;

  /// The steps are taken on the variables' device.
  Stepper(const NetworkJob& job, const Variables& variables, Cluster& cluster);

  /// Every rank passes the same rows. On the CPU it throws NonFiniteError, with nothing changed,
  /// for a gradient that is not finite. A GPU is not waited for, so there such a gradient shows
  /// later, in a loss or in the weights and slots.
  void step(std::span<const std::uint32_t> rows);
  /// The mean losses of the steps since the last call, which are then done. They are valid until
  /// the next step.
  std::span<const double> take_losses();
  /// Whether `step` returns without waiting for the GPU, so that it pays to take many at a time.
  bool defers_losses() const { return defers_losses_; }

  /// Before validation: makes the running statistics of batch normalization the same on all ranks.
  /// If they have not followed the weights as they are now, they are estimated anew.
  void settle_statistics(std::span<const std::uint32_t> shuffled_rows);
  void estimate_statistics(std::span<const std::uint32_t> shuffled_rows);

  Optimizer& optimizer() { return updater_->optimizer(); }
  /// Worker 0's last ones.
  const Gradients& gradients() const { return replicas_.front().gradients(); }
  std::size_t shards() const { return shards_; }
  /// Threads that are idle between steps.
  ThreadPool& pool() { return workers_.size() > threads() ? workers_ : replicas_.front().pool(); }
  /// Of each worker.
  std::size_t threads() { return replicas_.front().pool().size(); }

 private:
  /// This rank's part of the rows: their number and mean loss, and that loss's gradients.
  struct Mean {
    Share share;
    const Gradients& gradients;
  };

  std::span<const std::uint32_t> rows_of(std::size_t worker,
                                         std::span<const std::uint32_t> rows) const;
  void share_statistics();
  double update(std::span<const std::uint32_t> rows);
  Mean evaluate(std::span<const std::uint32_t> rows, bool tracks_statistics, bool is_first);

  Cluster& cluster_;
  ThreadPool workers_;
  std::size_t shards_;
  std::size_t first_shard_;
  std::deque<Replica> replicas_;
  std::unique_ptr<Updater> updater_;
  bool reevaluates_;
  /// Whether the losses stay on the GPU until they are taken.
  bool defers_losses_;
  /// For each step since they were last taken, its mean loss, or if that is deferred its rows.
  std::vector<double> step_losses_;
  std::size_t steps_ahead_ = 0;
  /// Of batch normalization. As in PyTorch's DDP, they follow the first replica's rows.
  std::vector<Tensor> statistics_;
  /// Each worker's last mean loss, and the sum of their gradients.
  std::vector<double> losses_;
  GradientAccumulator accumulator_;
};

}  // namespace descent
