#pragma once

#include <mutex>

#include "descent/fit/plan.hpp"
#include "descent/optim/cluster.hpp"

namespace descent {

/// Asked before each step, with the steps so far: whether training is to end there.
using StepLimit = std::function<bool(std::int64_t)>;

/// Shares out `train.time_limit` among a plan's networks, or repeats a past run's share from
/// `train.max_steps`. Members are served in their order, and the networks of one get equal parts.
/// All ranks get the same answers. Safe from several threads; the arguments must outlive it.
class TimeBudget {
 public:
  TimeBudget(const Plan& plan, Cluster& cluster);

  /// The first member always may, so that there is a model.
  bool may_begin(std::size_t network);
  /// For a network that begins now, beside so many others. It lets it take at least one step.
  StepLimit limit_for(std::size_t network, std::size_t at_once);
  /// Whether a refit has run out of time.
  bool is_spent();

 private:
  /// For training: without what scoring and saving the networks so far will take.
  double seconds_left(double share) const;
  /// A fold that has hardly been trained would spoil its member, so it goes on past its time.
  bool is_far_behind(std::size_t network) const;
  bool all_agree(bool own) { return cluster_.largest(own ? 0 : 1) == 0; }

  const Plan& plan_;
  Cluster& cluster_;
  std::mutex mutex_;
  /// For each network, an estimate of the seconds that it needs once it is trained.
  std::vector<double> closing_seconds_;
  std::vector<std::int64_t> steps_;
  std::vector<std::optional<bool>> members_begin_;
};

}  // namespace descent
