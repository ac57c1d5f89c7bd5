#include "descent/report/loss_plotter.hpp"

#include <fmt/format.h>

#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"
#include "descent/report/loss_plot.hpp"

namespace descent {

void LossPlotter::on_epoch(const RunView& run, const EpochRow&) {
  if (is_due()) {
    draw(run.plan, run.folder, run.trainer.progress().history, run.trainer.best_epoch());
  }
}

void LossPlotter::on_end(const RunView& run, const Summary&) {
  draw(run.plan, run.folder, run.trainer.progress().history, run.trainer.best_epoch());
}

void LossPlotter::on_folds_epoch(const FoldsView& folds, const EpochRow&) {
  if (is_due()) {
    draw(folds.plan, folds.folder, folds.history, 0);
  }
}

void LossPlotter::on_folds_end(const FoldsView& folds, const Summary& summary, const Model*) {
  draw(folds.plan, folds.folder, folds.history, summary.best_epoch);
}

bool LossPlotter::is_due() const {
  return std::chrono::steady_clock::now() - drawn_at_ > std::chrono::seconds(5);
}

void LossPlotter::draw(const Plan& plan, const RunFolder& folder,
                       const std::vector<EpochRow>& history, std::int64_t best_epoch) {
  const Dataset& data = *plan.data;
  LossCurves curves{.title = fmt::format("{}: {} loss", join(data.encoder.target_names()),
                                         plan.config.loss.type()),
                    .train = {},
                    .validation = {},
                    .best_epoch = std::min<std::size_t>(best_epoch, history.size())};
  for (const EpochRow& row : history) {
    curves.train.push_back(value_of(row.metrics, "train_loss"));
    if (!data.split.validation.empty()) {
      curves.validation.push_back(value_of(row.metrics, "validation_loss"));
    }
  }
  write_file(folder / "loss.svg", loss_svg(curves), Sync::no);
  drawn_at_ = std::chrono::steady_clock::now();
}

}  // namespace descent
