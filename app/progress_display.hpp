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

  void on_folds_start(const descent::FoldsView& folds) override;
  void on_folds_step(const descent::FoldsView& folds, const descent::StepResult& step) override;
  void on_folds_epoch(const descent::FoldsView& folds, const descent::EpochRow& row) override;
  void on_folds_end(const descent::FoldsView&, const descent::Summary&,
                    const descent::Model*) override {
    console_.show_live("");
  }

 private:
  using Clock = std::chrono::steady_clock;

  void restart();
  /// Returns whether the live line is to be drawn now.
  bool count(const descent::StepResult& step);
  /// "12,000 rows/s  3.10 s left".
  std::string pace(std::int64_t steps_left) const;

  Console& console_;
  Clock::time_point started_;
  Clock::time_point next_draw_;
  double steps_ = 0;
  double rows_ = 0;
};

/// The metrics that a line has room for: the losses and the task's first.
descent::Metrics headline_metrics(const descent::Metrics& metrics);

}  // namespace trainer
