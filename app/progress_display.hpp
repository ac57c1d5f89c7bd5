#pragma once

#include <chrono>

#include "console.hpp"
#include "descent/fit/observer.hpp"

namespace trainer {

/// Shows a fit's log, with a live line in a terminal, and a plain line for each epoch in a pipe.
class ProgressDisplay final : public descent::Observer {
 public:
  explicit ProgressDisplay(Console& console, std::string prefix = {})
      : console_(console), prefix_(std::move(prefix)) {}

  void info(const std::string& message) override;
  void warn(const std::string& message) override { console_.warn(prefix_ + message); }
  void on_start(const descent::FitView& fit) override;
  void on_step(const descent::FitView& fit, const descent::StepResult& step) override;
  void on_epoch(const descent::FitView& fit, const descent::EpochRow& row) override;
  void on_end(const descent::Plan&, const descent::FitResult&) override { console_.show_live(""); }
  /// Members are shown together, as their mean.
  std::unique_ptr<Observer> observe_part(const std::string& name) override;

 private:
  using Clock = std::chrono::steady_clock;

  /// "12,000 rows/s  3.10 s left".
  std::string pace(const descent::FitView& fit) const;

  Console& console_;
  std::string prefix_;
  /// Whether this is a refit or a fit of several networks, whose messages are many.
  bool is_busy_ = !prefix_.empty();
  Clock::time_point started_;
  Clock::time_point next_draw_;
  double steps_ = 0;
  double rows_ = 0;
};

}  // namespace trainer
