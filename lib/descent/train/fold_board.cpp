#include "descent/train/fold_board.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace descent {

FoldBoard::FoldBoard(const Plan& plan, const RunOptions& options, const RunFolder& folder,
                     RunLog& log, std::vector<Standing> standings)
    : plan_(plan),
      folder_(folder),
      log_(log),
      audience_(options),
      standings_(std::move(standings)) {
  while (has_next_epoch()) {
    history_.push_back(next_epoch());
  }
  metrics_ = std::make_unique<MetricsFile>(folder / "metrics.csv", plan, history_);
  tell(&Observer::on_folds_start);
}

void FoldBoard::end(const Summary& summary, const Model* ensemble) {
  tell(&Observer::on_folds_end, summary, ensemble);
}

bool FoldBoard::has_next_epoch() const {
  const auto has_it = [&](const Standing& fold) { return fold.history.size() > history_.size(); };
  const auto owes_it = [&](const Standing& fold) { return !has_it(fold) && !fold.is_finished; };
  return std::ranges::any_of(standings_, has_it) && std::ranges::none_of(standings_, owes_it);
}

/// A fold that has stopped early goes on counting with its last metrics, so that the curve does
/// not jump when it leaves.
EpochRow FoldBoard::next_epoch() const {
  EpochRow mean{.epoch = std::ssize(history_) + 1, .metrics = {}};
  std::vector<Metrics> metrics;
  double running = 0;
  for (const Standing& fold : standings_) {
    const EpochRow& row = fold.history[std::min(history_.size(), fold.history.size() - 1)];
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

void FoldBoard::add_epochs() {
  while (has_next_epoch()) {
    const EpochRow& row = history_.emplace_back(next_epoch());
    metrics_->append(row);
    log_.record(row);
    tell(&Observer::on_folds_epoch, row);
  }
}

std::int64_t FoldBoard::count_steps_left() const {
  std::int64_t left = 0;
  for (std::size_t fold = 0; fold < standings_.size(); ++fold) {
    if (!standings_[fold].is_finished) {
      left += plan_.folds[fold].total_steps() - standings_[fold].step;
    }
  }
  return left;
}

void FoldBoard::Line::on_step(const RunView&, const StepResult& step) {
  const std::lock_guard lock(board_.mutex_);
  board_.standings_[fold_].step = step.step + 1;
  board_.tell(&Observer::on_folds_step, step);
}

void FoldBoard::Line::on_epoch(const RunView&, const EpochRow& row) {
  const std::lock_guard lock(board_.mutex_);
  board_.standings_[fold_].history.push_back(row);
  board_.add_epochs();
}

void FoldBoard::Line::on_end(const RunView&, const Summary& summary) {
  if (summary.status != Status::completed) {
    return;
  }
  const std::lock_guard lock(board_.mutex_);
  board_.standings_[fold_].is_finished = true;
  board_.add_epochs();
  board_.log_.info(fmt::format("fold {}/{} is done: validation_loss {} at epoch {} of {}",
                               fold_ + 1, board_.standings_.size(),
                               format_metric(value_of(summary.metrics, "validation_loss")),
                               summary.best_epoch, summary.epochs));
}

void FoldBoard::Line::warn(const std::string& message) {
  const std::lock_guard lock(board_.mutex_);
  board_.log_.warn(fmt::format("fold {}: {}", fold_ + 1, message));
}

}  // namespace descent
