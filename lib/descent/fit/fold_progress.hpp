#pragma once

#include <mutex>

#include "descent/fit/observers.hpp"
#include "descent/fit/plan.hpp"

namespace descent {

/// Merges the events of a fit's networks into one mean curve and one stream for its observer. Both
/// arguments must outlive it.
class FoldProgress {
 public:
  FoldProgress(const Plan& plan, Observer& observer);

  /// The observers of one network, for a thread of its own.
  std::unique_ptr<Observers> observe(std::size_t network);

  const std::vector<EpochRow>& history() const { return history_; }

 private:
  class NetworkObserver;

  struct NetworkState {
    std::vector<EpochRow> history{};
    std::int64_t steps_left = 0;
    /// No more epochs will come.
    bool is_finished = false;
  };

  /// The first member's. The curves of different recipes have no mean of any use.
  std::span<const NetworkState> plotted() const {
    return std::span(networks_).first(plan_.splits());
  }
  FitView view() const;
  bool has_next_epoch() const;
  EpochRow next_epoch() const;
  void add_epochs();

  const Plan& plan_;
  Observer& observer_;
  std::mutex mutex_;
  std::vector<NetworkState> networks_;
  std::vector<EpochRow> history_;
};

}  // namespace descent
