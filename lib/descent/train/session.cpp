#include "descent/train/session.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/model/model_file.hpp"
#include "descent/train/metrics_file.hpp"

namespace descent {
namespace {

constexpr std::string_view divergence_remedy =
    "lower optimizer.learning_rate, or add `constraint: {type: clip_global_norm, threshold: 1}`";

constexpr std::string_view first_step_remedy =
    "nothing was updated yet, so an input, a target or a first weight is too large; look for "
    "outliers with --dry-run, or set data.normalize: quantile";

void mark_diverged(Summary& summary, const Progress& progress, std::string_view cause) {
  if (summary.status != Status::diverged) {
    summary.status = Status::diverged;
    summary.message = fmt::format("training diverged at step {}: {}; {}", progress.step, cause,
                                  progress.step == 0 ? first_step_remedy : divergence_remedy);
  }
}

}  // namespace

Session::Session(const Plan& plan, const RunOptions& options, const RunFolder& folder,
                 const MemoryLog& earlier, Log& log)
    : plan_(plan),
      options_(options),
      folder_(folder),
      log_(folder / "train.log", earlier, log),
      trainer_(plan, *options.cluster),
      checkpointer_(plan, folder, options.sync),
      audience_(options) {}

void Session::restore(const Checkpoint& checkpoint) {
  trainer_.restore(checkpoint.progress, checkpoint.tensors);
  log_.info(fmt::format("resuming at step {}, after {} whole epochs", checkpoint.progress.step,
                        checkpoint.progress.epochs_done()));
}

Summary Session::run_to_end() {
  begin();
  Summary summary{.folder = std::filesystem::absolute(folder_.path())};
  try {
    summary.status = train();
    tell(&Observer::on_checkpoint);
    checkpointer_.save(trainer_);
  } catch (const NonFiniteError& error) {
    mark_diverged(summary, trainer_.progress(), error.what());
  }
  // A run that ends early keeps its best model too; after divergence, if a metric vouches for it.
  const bool is_vouched_for =
      summary.status == Status::interrupted || !plan_.monitored_metric().empty();
  if (summary.status == Status::completed || (is_vouched_for && trainer_.best_epoch() > 0)) {
    save_best(summary);
  }
  finish(summary);
  return summary;
}

void Session::begin() {
  const Split& split = plan_.data->split;
  log_.info(fmt::format("training {} parameters on {} rows ({} for validation, {} for test)",
                        format_count(plan_.weight_count), split.train.size(),
                        split.validation.size(), split.test.size()));
  log_.info(fmt::format("kernels: {}; ranks x workers x threads: {} x {} x {}",
                        kernels::instruction_set(), options_.cluster->size(),
                        plan_.config.train.workers, trainer_.threads()));
  tell(&Observer::on_start);
}

Status Session::train() {
  MetricsFile metrics(folder_ / "metrics.csv", plan_, trainer_.progress().history);
  while (!trainer_.is_finished()) {
    if (options_.should_stop && options_.should_stop(trainer_.progress())) {
      return Status::interrupted;
    }
    const StepResult step = trainer_.step();
    tell(&Observer::on_step, step);
    if (step.ended_epoch) {
      const EpochRow& row = trainer_.progress().history.back();
      metrics.append(row);
      log_.record(row);
      tell(&Observer::on_epoch, row);
    }
    if (checkpointer_.is_due(trainer_.progress().step)) {
      tell(&Observer::on_checkpoint);
      checkpointer_.save(trainer_);
    }
  }
  return Status::completed;
}

void Session::save_best(Summary& summary) {
  const Progress& progress = trainer_.progress();
  if (trainer_.best_epoch() == 0) {
    mark_diverged(summary, progress, plan_.monitored_metric() + " was not finite in any epoch");
    return;
  }
  // Finite weights can still give outputs that are not.
  const Split& split = plan_.data->split;
  Inference inference(trainer_.best_model(), *plan_.data->table, trainer_.team());
  const auto sample =
      std::span(split.train).first(std::min(split.train.size(), Inference::max_rows));
  const double sample_loss = value_of(score(inference, sample), "loss");
  if (!std::isfinite(sample_loss)) {
    mark_diverged(summary, progress, "the model's outputs are not finite");
    return;
  }
  // Targets are standardised, so a constant guess has a loss of a few units at most.
  if (constexpr double useless = 100; sample_loss > useless) {
    log_.warn(fmt::format("the model's training loss is {}, far worse than a constant guess; {}",
                          format_metric(sample_loss), divergence_remedy));
  }
  summary.best_epoch = trainer_.best_epoch();
  summary.metrics = progress.history.at(summary.best_epoch - 1).metrics;
  if (!split.test.empty()) {
    const Metrics scores = score(inference, split.test, "test_");
    summary.metrics.insert(summary.metrics.end(), scores.begin(), scores.end());
  }
  save_model(folder_ / model_file_name, trainer_.best_model(), options_.sync);
}

void Session::finish(Summary& summary) {
  summary.stopped_early = trainer_.stopped_early();
  summary.epochs = trainer_.progress().epochs_done();
  summary.steps = trainer_.progress().step;
  summary.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  log_.record(summary);
  tell(&Observer::on_end, summary);
  folder_.save_summary(summary_to_value(summary, *plan_.data), options_.sync);
}

}  // namespace descent
