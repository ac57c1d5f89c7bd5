#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "descent/fit/plan.hpp"
#include "descent/optim/cluster.hpp"

namespace descent {

class Trainer;

/// Asked before each step, with the steps so far: whether training is to end there.
using StepLimit = std::function<bool(Trainer&, std::int64_t)>;

/// Shares out `train.time_limit` among a plan's networks, or repeats a past run's shares from
/// `train.max_steps`. Members are served one after the other, and the networks of one get equal
/// parts. Training ends early enough for all that follows it, whose cost is measured on the way.
/// All ranks get the same answers. Safe from several threads; the arguments must outlive it.
class TimeBudget {
 public:
  TimeBudget(const Plan& plan, Cluster& cluster);

  /// The places of the plan's networks, in the order in which they are to begin. Under a time limit
  /// a cheap member comes first, so that there is soon a sound model.
  const std::vector<std::size_t>& order() const { return order_; }
  /// The first member in that order always may, so that there is a model.
  bool may_begin(std::size_t network, std::size_t at_once);
  /// For a network that begins now, beside so many others. It lets it take at least one step.
  StepLimit limit_for(std::size_t network, std::size_t at_once);
  /// Says that the network has closed, which shows what closing costs.
  void on_closed(std::size_t network);

  /// Says that the head is fitted. Returns whether any time is left for refits.
  bool begin_refits();
  /// For one of these refits, which begins now.
  StepLimit limit_for_refit(const std::vector<Refit>& refits, std::size_t index);

 private:
  /// The seconds that a network takes besides its steps.
  struct Overhead {
    /// Before its first step.
    double setup = 0;
    /// After its last step, for its own scores and files.
    double closing = 0;
    /// After all networks' last steps, for its part in the head, the scores and the run's files.
    double assembly = 0;
    /// Whether `closing` was measured, and not estimated.
    bool is_measured = false;
  };

  Overhead estimate_overhead(const NetworkJob& job, Trainer& trainer, double setup) const;
  /// The seconds that are left for networks to train and close.
  double seconds_left() const;
  /// A fold that has hardly been trained would spoil its member, so it goes on a little past its
  /// time.
  bool is_far_behind(std::size_t network) const;
  bool all_agree(bool own) { return cluster_.largest(own ? 0 : 1) == 0; }

  const Plan& plan_;
  Cluster& cluster_;
  std::vector<std::size_t> order_;
  std::mutex mutex_;
  /// For each member, that of one of its networks. It is zero until one has begun.
  std::vector<Overhead> overheads_;
  std::vector<std::optional<bool>> members_begin_;
  /// For each network: its steps so far, and when it took the last.
  std::vector<std::int64_t> steps_;
  std::vector<std::chrono::steady_clock::time_point> last_steps_;
  /// For each member: when it began, and how long it will have trained in all.
  std::vector<std::chrono::steady_clock::time_point> member_began_;
  std::vector<double> member_seconds_;
  /// The seconds that are kept for a refit, for each second of the longest member's training.
  double refit_ratio_ = 0;
};

}  // namespace descent
