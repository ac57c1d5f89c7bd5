#pragma once

#include <optional>
#include <vector>

#include "descent/fit/observer.hpp"
#include "descent/fit/plan.hpp"
#include "descent/fit/time_budget.hpp"
#include "descent/train/train.hpp"

namespace descent {

/// In the order of their jobs. One that was not begun is empty.
using TrainedNetworks = std::vector<std::optional<TrainedNetwork>>;

/// Hands a fit's jobs to its threads, shares the time limit among them, and connects each to its
/// observers. All ranks of the cluster call it alike. The arguments must outlive it.
class Scheduler {
 public:
  Scheduler(const Plan& plan, Observer& observer, Cluster& cluster)
      : plan_(plan), observer_(observer), cluster_(cluster), budget_(plan, cluster) {}

  /// The plan's networks, side by side.
  TrainedNetworks train_networks();
  /// Once the head is fitted: whether any time is left for refits.
  bool begin_refits() { return budget_.begin_refits(); }
  /// One after the other, until one does not complete.
  std::vector<TrainedNetwork> train_refits(const std::vector<Refit>& refits);

  /// Side by side, and without folders. A job is made only when its turn comes, as it has many
  /// rows.
  std::vector<TrainedNetwork> train_students(std::size_t count,
                                             const std::function<NetworkJob(std::size_t)>& job_of);

  /// The curves of the plan's networks, or of several their mean.
  const std::vector<EpochRow>& history() const { return history_; }

 private:
  TrainedNetworks train_side_by_side();
  /// Shows the network to the observer as a plain run, from its start to its end.
  TrainedNetwork train_part(const NetworkJob& job, Observer& observer, StepLimit limit);

  const Plan& plan_;
  Observer& observer_;
  Cluster& cluster_;
  TimeBudget budget_;
  std::vector<EpochRow> history_;
};

}  // namespace descent
