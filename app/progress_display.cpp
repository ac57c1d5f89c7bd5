#include "progress_display.hpp"

#include <fmt/format.h>

#include "descent/core/text.hpp"

namespace trainer {

descent::Metrics headline_metrics(const descent::Metrics& metrics) {
  descent::Metrics shown = metrics;
  shown.resize(std::min<std::size_t>(shown.size(), 3));
  return shown;
}

void ProgressDisplay::restart() {
  started_ = next_draw_ = Clock::now();
  steps_ = rows_ = 0;
}

bool ProgressDisplay::count(const descent::StepResult& step) {
  ++steps_;
  rows_ += static_cast<double>(step.rows);
  if (!console_.has_live_line() || Clock::now() < next_draw_) {
    return false;
  }
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);
  return true;
}

std::string ProgressDisplay::pace(std::int64_t steps_left) const {
  const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  return fmt::format("{} rows/s  {} left", descent::format_count(rows_ / seconds),
                     format_duration(static_cast<double>(steps_left) * seconds / steps_));
}

void ProgressDisplay::on_start(const descent::RunView&) { restart(); }

void ProgressDisplay::on_step(const descent::RunView& run, const descent::StepResult& step) {
  if (!count(step)) {
    return;
  }
  const descent::Progress& progress = run.trainer.progress();
  const double loss = step.ended_epoch
                          ? value_of(progress.history.back().metrics, "train_loss")
                          : progress.loss_sum / static_cast<double>(progress.rows_done);
  std::string losses = "loss " + descent::format_metric(loss);
  if (!progress.history.empty() && !run.plan.data->split.validation.empty()) {
    const double validation = value_of(progress.history.back().metrics, "validation_loss");
    losses += "  validation " + descent::format_metric(validation);
  }
  console_.show_live(fmt::format(
      "epoch {}/{}  {}  {}", progress.epochs_done() + (step.ended_epoch ? 0 : 1),
      run.plan.config.train.epochs, losses, pace(run.plan.total_steps() - progress.step)));
}

void ProgressDisplay::on_epoch(const descent::RunView& run, const descent::EpochRow& row) {
  if (!console_.has_live_line() && !console_.is_quiet()) {
    const auto rows = static_cast<double>(run.plan.data->split.train.size());
    console_.info(fmt::format("epoch {}/{}  {}  {} rows/s", row.epoch, run.plan.config.train.epochs,
                              format_metrics(headline_metrics(row.metrics)),
                              descent::format_count(rows / row.seconds)));
  }
}

void ProgressDisplay::on_folds_start(const descent::FoldsView&) { restart(); }

void ProgressDisplay::on_folds_step(const descent::FoldsView& folds,
                                    const descent::StepResult& step) {
  if (!count(step)) {
    return;
  }
  std::int64_t steps = 0;
  for (const descent::Plan& fold : folds.plan.folds) {
    steps += fold.total_steps();
  }
  std::string line = fmt::format("{} folds {}%  ", folds.plan.folds.size(),
                                 100 * (steps - folds.steps_left) / steps);
  if (!folds.history.empty()) {
    const descent::Metrics& last = folds.history.back().metrics;
    line += fmt::format("loss {}  validation {}  ",
                        descent::format_metric(value_of(last, "train_loss")),
                        descent::format_metric(value_of(last, "validation_loss")));
  }
  console_.show_live(line + pace(folds.steps_left));
}

void ProgressDisplay::on_folds_epoch(const descent::FoldsView& folds,
                                     const descent::EpochRow& row) {
  if (!console_.has_live_line()) {
    console_.info(fmt::format(
        "epoch {}/{}  {}  (mean of {} folds)", row.epoch, folds.plan.config.train.epochs,
        format_metrics(headline_metrics(row.metrics)), folds.plan.folds.size()));
  }
}

}  // namespace trainer
