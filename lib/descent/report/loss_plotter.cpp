#include "descent/report/loss_plotter.hpp"

#include <fmt/core.h>

#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"
#include "descent/report/loss_plot.hpp"

namespace descent {

void LossPlotter::on_epoch(const RunView& run, const EpochRow&) {
  if (std::chrono::steady_clock::now() - drawn_at_ > std::chrono::seconds(5)) {
    draw(run);
  }
}

void LossPlotter::on_end(const RunView& run, const Summary&) { draw(run); }

void LossPlotter::draw(const RunView& run) {
  const Dataset& data = *run.plan.data;
  LossCurves curves{.title = fmt::format("{}: {} loss", join(data.encoder.target_names()),
                                         run.plan.config.loss.type()),
                    .train = {},
                    .validation = {},
                    .best_epoch = static_cast<std::size_t>(run.trainer.best_epoch())};
  for (const EpochRow& row : run.trainer.progress().history) {
    curves.train.push_back(value_of(row.metrics, "train_loss"));
    if (!data.split.validation.empty()) {
      curves.validation.push_back(value_of(row.metrics, "validation_loss"));
    }
  }
  write_file(run.folder / "loss.svg", loss_svg(curves), Sync::no);
  drawn_at_ = std::chrono::steady_clock::now();
}

}  // namespace descent
