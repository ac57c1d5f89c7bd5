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

  /// Asks the fit's observer, as the networks do.
  bool should_stop(const Progress& progress);
  /// Once all networks are done, gives the mean curve. If a time limit left the first member out,
  /// it is that of the first one that was trained.
  const std::vector<EpochRow>& finish();

 private:
  class NetworkObserver;

  struct NetworkState {
    std::vector<EpochRow> history{};
    std::int64_t steps_left = 0;
    /// No more epochs will come.
    bool is_finished = false;
  };

  /// Those of one member. The curves of different recipes have no mean of any use.
  std::span<const NetworkState> plotted() const {
    return std::span(networks_).subspan(plotted_member_ * plan_.splits(), plan_.splits());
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
  std::size_t plotted_member_ = 0;
};

}  // namespace descent
