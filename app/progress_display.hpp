#pragma once

#include <chrono>

#include "console.hpp"
#include "descent/train/observer.hpp"

namespace trainer {

/// A live line in a terminal, and a plain line for each epoch in a pipe.
class ProgressDisplay final : public descent::Observer {
 public:
  explicit ProgressDisplay(Console& console) : console_(console) {}

  void on_start(const descent::RunView& run) override;
  void on_step(const descent::RunView& run, const descent::StepResult& step) override;
  void on_epoch(const descent::RunView& run, const descent::EpochRow& row) override;
  void on_end(const descent::RunView&, const descent::Summary&) override { console_.show_live(""); }

 private:
  using Clock = std::chrono::steady_clock;

  Console& console_;
  Clock::time_point started_;
  Clock::time_point next_draw_;
  double steps_ = 0;
  double rows_ = 0;
};

/// The metrics that a line has room for: the losses and the task's first.
descent::Metrics headline_metrics(const descent::Metrics& metrics);

}  // namespace trainer
