#pragma once

#include <deque>

#include "descent/optim/cluster.hpp"
#include "descent/optim/local_updater.hpp"
#include "descent/train/replica.hpp"

namespace descent {

/// Turns a step's rows into one update of the variables, sharing them among ranks and workers.
class Stepper {
 public:
  Stepper(const MemberPlan& plan, const Variables& variables, Cluster& cluster);

  /// Every rank passes the same rows. Returns their mean loss. Throws NonFiniteError, with nothing
  /// changed, for a gradient that is not finite.
  double step(std::span<const std::uint32_t> rows);

  Optimizer& optimizer() { return updater_->optimizer(); }
  /// Worker 0's last ones.
  const Gradients& gradients() const { return replicas_.front().gradients(); }
  std::size_t shards() const { return shards_; }
  /// Threads that are idle between steps.
  Team& team() { return workers_.size() > threads() ? workers_ : replicas_.front().team(); }
  /// Of each worker.
  std::size_t threads() { return replicas_.front().team().size(); }

 private:
  double work(std::size_t worker, std::span<const std::uint32_t> rows, std::int64_t step);

  Team workers_;
  std::size_t shards_;
  std::size_t first_shard_;
  std::deque<Replica> replicas_;
  std::unique_ptr<Updater> updater_;
  /// The same updater, if there are several workers.
  LocalUpdater* local_ = nullptr;
};

}  // namespace descent
