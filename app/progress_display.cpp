#include "progress_display.hpp"

#include <fmt/format.h>

#include "descent/core/text.hpp"
#include "descent/train/trainer.hpp"

namespace trainer {
namespace {

/// "epoch 3/20", or for several members "5 folds 40%".
std::string position_of(const descent::FitView& fit, const descent::StepResult& step) {
  const descent::Plan& plan = fit.plan;
  if (fit.trainer != nullptr) {
    return fmt::format("epoch {}/{}", fit.history.size() + (step.ended_epoch ? 0 : 1),
                       plan.first().epochs());
  }
  return fmt::format("{} {}%", plan.description,
                     100 * (plan.total_steps() - fit.steps_left) / plan.total_steps());
}

std::string curve_source(const descent::Plan& plan) {
  const std::string whole = "mean of " + plan.description;
  return fmt::format("({})", plan.members.size() > 1 ? "member 1" : whole);
}

std::string losses_of(const descent::FitView& fit, const descent::StepResult& step) {
  const descent::Metrics last =
      fit.history.empty() ? descent::Metrics() : fit.history.back().metrics;
  double loss = value_of(last, "train_loss");
  if (fit.trainer != nullptr && !step.ended_epoch) {
    loss =
        fit.trainer->progress().loss_sum / static_cast<double>(fit.trainer->progress().rows_done);
  }
  const std::string own = "loss " + descent::format_metric(loss);
  return last.size() > 1
             ? own + "  validation " + descent::format_metric(value_of(last, "validation_loss"))
             : own;
}

}  // namespace

std::string ProgressDisplay::pace(const descent::FitView& fit) const {
  const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  const double needed = static_cast<double>(fit.steps_left) * seconds / steps_;
  return fmt::format("{} rows/s  {} left", descent::format_count(rows_ / seconds),
                     format_duration(std::min(needed, fit.plan.seconds_left())));
}

void ProgressDisplay::info(const std::string& message) {
  // In a terminal, these would bury the warnings. They are in train.log.
  if (!is_busy_ || !console_.has_live_line()) {
    console_.info(prefix_ + message);
  }
}

void ProgressDisplay::on_start(const descent::FitView& fit) {
  started_ = next_draw_ = Clock::now();
  is_busy_ = is_busy_ || fit.trainer == nullptr;
}

void ProgressDisplay::on_step(const descent::FitView& fit, const descent::StepResult& step) {
  ++steps_;
  rows_ += static_cast<double>(step.rows);
  if (console_.has_live_line() && Clock::now() >= next_draw_) {
    next_draw_ = Clock::now() + std::chrono::milliseconds(100);
    console_.show_live(fmt::format("{}{}  {}  {}", prefix_, position_of(fit, step),
                                   losses_of(fit, step), pace(fit)));
  }
}

void ProgressDisplay::on_epoch(const descent::FitView& fit, const descent::EpochRow& row) {
  if (console_.has_live_line() || console_.is_quiet()) {
    return;
  }
  // A line has room for the losses and the task's first metric.
  descent::Metrics shown = row.metrics;
  shown.resize(std::min<std::size_t>(shown.size(), 3));
  const descent::Plan& plan = fit.plan;
  const auto rows = static_cast<double>(plan.row_counts().train);
  info(fmt::format("epoch {}/{}  {}  {}{}", row.epoch, plan.first().epochs(), format_metrics(shown),
                   fit.trainer != nullptr ? descent::format_count(rows / row.seconds) + " rows/s"
                                          : curve_source(plan),
                   plan.config.train.time_limit
                       ? fmt::format("  at most {} left", format_duration(plan.seconds_left()))
                       : ""));
}

std::unique_ptr<descent::Observer> ProgressDisplay::observe_part(const std::string& name) {
  return name.starts_with("refit") ? std::make_unique<ProgressDisplay>(console_, "refit: ")
                                   : nullptr;
}

}  // namespace trainer
