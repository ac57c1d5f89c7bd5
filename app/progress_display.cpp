#include "progress_display.hpp"

#include <fmt/core.h>

#include "descent/core/text.hpp"

namespace trainer {

descent::Metrics headline_metrics(const descent::Metrics& metrics) {
  descent::Metrics shown = metrics;
  shown.resize(std::min<std::size_t>(shown.size(), 3));
  return shown;
}

void ProgressDisplay::on_start(const descent::RunView&) {
  started_ = next_draw_ = Clock::now();
  steps_ = rows_ = 0;
}

void ProgressDisplay::on_step(const descent::RunView& run, const descent::StepResult& step) {
  ++steps_;
  rows_ += static_cast<double>(step.rows);
  if (!console_.has_live_line() || Clock::now() < next_draw_) {
    return;
  }
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);

  const descent::Progress& progress = run.trainer.progress();
  const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  const auto steps_left = static_cast<double>(run.plan.total_steps() - progress.step);
  const double loss = step.ended_epoch
                          ? value_of(progress.history.back().metrics, "train_loss")
                          : progress.loss_sum / static_cast<double>(progress.rows_done);
  std::string losses = "loss " + descent::format_metric(loss);
  if (!progress.history.empty() && !run.plan.data->split.validation.empty()) {
    const double validation = value_of(progress.history.back().metrics, "validation_loss");
    losses += "  validation " + descent::format_metric(validation);
  }
  console_.show_live(fmt::format(
      "epoch {}/{}  {}  {} rows/s  {} left", progress.epochs_done() + (step.ended_epoch ? 0 : 1),
      run.plan.config.train.epochs, losses, descent::format_count(rows_ / seconds),
      format_duration(steps_left * seconds / steps_)));
}

void ProgressDisplay::on_epoch(const descent::RunView& run, const descent::EpochRow& row) {
  if (!console_.has_live_line() && !console_.is_quiet()) {
    const auto rows = static_cast<double>(run.plan.data->split.train.size());
    console_.info(fmt::format("epoch {}/{}  {}  {} rows/s", row.epoch, run.plan.config.train.epochs,
                              format_metrics(headline_metrics(row.metrics)),
                              descent::format_count(rows / row.seconds)));
  }
}

}  // namespace trainer
