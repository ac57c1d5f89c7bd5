#include "descent/fit/fold_progress.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace descent {

/// A network's details stay with its own observers; only its warnings are passed on.
class FoldProgress::NetworkObserver final : public Observer {
 public:
  NetworkObserver(FoldProgress& all, std::size_t network)
      : all_(all), state_(all.networks_[network]), name_(all.plan_.networks[network].name) {}

  void warn(const std::string& message) override {
    const std::lock_guard lock(all_.mutex_);
    all_.observer_.warn(name_ + ": " + message);
  }

  void on_start(const FitView& fit) override {
    const std::lock_guard lock(all_.mutex_);
    state_ = {fit.history, fit.steps_left};
    all_.add_epochs();
  }

  bool should_stop(const Progress& progress) override { return all_.should_stop(progress); }

  void on_step(const FitView& fit, const StepResult& step) override {
    const std::lock_guard lock(all_.mutex_);
    state_.steps_left = fit.steps_left;
    all_.observer_.on_step(all_.view(), step);
  }

  void on_epoch(const FitView&, const EpochRow& row) override {
    const std::lock_guard lock(all_.mutex_);
    state_.history.push_back(row);
    all_.add_epochs();
  }

  void on_end(const Plan&, const FitResult& result) override {
    const Summary& summary = result.summary;
    if (summary.status != Status::completed) {
      return;
    }
    const std::lock_guard lock(all_.mutex_);
    state_.is_finished = true;
    state_.steps_left = 0;
    all_.add_epochs();
    all_.observer_.info(fmt::format("{} is done: validation_loss {} at epoch {} of {}", name_,
                                    format_metric(value_of(summary.metrics, "validation_loss")),
                                    summary.best_epoch, summary.epochs));
  }

 private:
  FoldProgress& all_;
  NetworkState& state_;
  std::string name_;
};

FoldProgress::FoldProgress(const Plan& plan, Observer& observer)
    : plan_(plan), observer_(observer) {
  for (const NetworkJob& network : plan.networks) {
    networks_.push_back({.steps_left = network.total_steps()});
  }
  observer_.on_start(view());
}

std::unique_ptr<Observers> FoldProgress::observe(std::size_t network) {
  auto observers = std::make_unique<Observers>();
  const std::lock_guard lock(mutex_);
  observers->add(observer_.observe_part(plan_.networks[network].folder));
  observers->add(std::make_unique<NetworkObserver>(*this, network));
  return observers;
}

bool FoldProgress::should_stop(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  return observer_.should_stop(progress);
}

const std::vector<EpochRow>& FoldProgress::finish() {
  while (history_.empty() && ++plotted_member_ < plan_.members.size()) {
    add_epochs();
  }
  return history_;
}

FitView FoldProgress::view() const {
  FitView whole{plan_, history_};
  for (const NetworkState& network : networks_) {
    whole.steps_left += network.steps_left;
  }
  return whole;
}

bool FoldProgress::has_next_epoch() const {
  const auto has_it = [&](const NetworkState& one) { return one.history.size() > history_.size(); };
  const auto owes_it = [&](const NetworkState& one) { return !has_it(one) && !one.is_finished; };
  return std::ranges::any_of(plotted(), has_it) && std::ranges::none_of(plotted(), owes_it);
}

/// A network that has stopped early goes on counting with its last metrics, so that the curve does
/// not jump when it leaves.
EpochRow FoldProgress::next_epoch() const {
  EpochRow mean{.epoch = std::ssize(history_) + 1, .metrics = {}};
  std::vector<Metrics> metrics;
  double running = 0;
  for (const NetworkState& network : plotted()) {
    const EpochRow& row = network.history[std::min(history_.size(), network.history.size() - 1)];
    metrics.push_back(row.metrics);
    mean.step = std::max(mean.step, row.step);
    if (row.epoch == mean.epoch) {
      // A running mean of equal rates is exactly that rate.
      ++running;
      mean.learning_rate += (row.learning_rate - mean.learning_rate) / running;
      mean.seconds += (row.seconds - mean.seconds) / running;
    }
  }
  mean.metrics = mean_of(metrics);
  return mean;
}

void FoldProgress::add_epochs() {
  while (has_next_epoch()) {
    history_.push_back(next_epoch());
    observer_.on_epoch(view(), history_.back());
  }
}

}  // namespace descent
