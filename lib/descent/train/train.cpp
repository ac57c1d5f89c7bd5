#include "descent/train/train.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/temperature.hpp"
#include "descent/train/trainer.hpp"

namespace descent {
namespace {

constexpr std::string_view divergence_remedy =
    "lower optimizer.learning_rate, or add `constraint: {type: clip_global_norm, threshold: 1}`";

constexpr std::string_view first_step_remedy =
    "nothing was updated yet, so an input, a target or a first weight is too large; look for "
    "outliers with --dry-run, or set data.normalize: quantile";

void mark_diverged(TrainingSummary& summary, std::string_view cause) {
  if (summary.status != Status::diverged) {
    summary.status = Status::diverged;
    summary.message = fmt::format("training diverged at step {}: {}; {}", summary.steps, cause,
                                  summary.steps == 0 ? first_step_remedy : divergence_remedy);
  }
}

void finish_steps(Trainer& trainer, TrainingObserver& observer) {
  while (trainer.steps_under_way() > 0) {
    const StepResult step = trainer.finish_step();
    observer.on_step(trainer, step);
    if (step.ended_epoch) {
      observer.on_epoch(trainer);
    }
  }
}

Status take_steps(Trainer& trainer, TrainingObserver& observer) {
  using Verdict = TrainingObserver::Verdict;
  Verdict verdict = Verdict::go_on;
  for (std::int64_t step = trainer.progress().step; !trainer.is_finished(); ++step) {
    verdict = observer.before_step(trainer, step);
    if (verdict != Verdict::go_on) {
      break;
    }
    trainer.begin_step();
    if (!trainer.can_run_ahead() || observer.reads_tensors_after(step)) {
      finish_steps(trainer, observer);
    }
  }
  finish_steps(trainer, observer);
  return verdict == Verdict::interrupt ? Status::interrupted : Status::completed;
}

void announce_training(const NetworkJob& job, Trainer& trainer, const Cluster& cluster, Log& log) {
  if (const Progress& progress = trainer.progress(); progress.step > 0) {
    log.info(fmt::format("resuming at step {}, after {} whole epochs", progress.step,
                         progress.epochs_done()));
  }
  const Split& rows = job.data->split;
  log.info(fmt::format("training {} parameters on {} rows ({} for validation, {} for test)",
                       format_count(job.weight_count), rows.train.size(), rows.validation.size(),
                       rows.test.size()));
  log.info(fmt::format("kernels: {}; ranks x workers x threads: {} x {} x {}", kernels_of(job),
                       cluster.size(), job.config.train.workers, trainer.threads()));
}

/// Gives the result the best epoch's model and its metrics, if that model is of use.
void take_best_model(const NetworkJob& job, Trainer& trainer, TrainedNetwork& result, Log& log) {
  TrainingSummary& summary = result.summary;
  if (trainer.best_epoch() == 0) {
    mark_diverged(summary, job.monitored_metric() + " was not finite in any epoch");
    return;
  }
  // Finite weights can still give outputs that are not.
  const Split& split = job.data->split;
  Metrics metrics = result.history.at(trainer.best_epoch() - 1).metrics;
  Model best = trainer.best_model();
  if (job.calibrates()) {
    summary.temperature = value_of(metrics, "temperature");
    apply_temperature(best.networks.front(), summary.temperature);
  }
  BatchPredictor predictor(best, *job.data->table, trainer.executor());
  const auto sample =
      std::span(split.train).first(std::min(split.train.size(), BatchPredictor::max_rows));
  const double sample_loss = value_of(score(predictor, sample), "loss");
  if (!std::isfinite(sample_loss)) {
    mark_diverged(summary, "the model's outputs are not finite");
    return;
  }
  // Targets are standardised, so a constant guess has a loss of a few units at most.
  if (constexpr double useless = 100; sample_loss > useless) {
    log.warn(fmt::format("the model's training loss is {}, far worse than a constant guess; {}",
                         format_metric(sample_loss), divergence_remedy));
  }
  summary.best_epoch = trainer.best_epoch();
  if (job.calibrates()) {
    metrics = {{"train_loss", value_of(metrics, "train_loss")}};
    std::ranges::copy(score(predictor, split.validation, "validation_"),
                      std::back_inserter(metrics));
  }
  summary.metrics = std::move(metrics);
  if (!split.test.empty()) {
    std::ranges::copy(score(predictor, split.test, "test_"), std::back_inserter(summary.metrics));
  }
  result.model = best;
}

}  // namespace

TrainedNetwork train(const NetworkJob& job, TrainingObserver& observer, Cluster& cluster) {
  const auto start = std::chrono::steady_clock::now();
  Trainer trainer(job, cluster);
  observer.on_start(trainer);
  announce_training(job, trainer, cluster, observer);

  TrainedNetwork result;
  TrainingSummary& summary = result.summary;
  std::optional<std::string> divergence;
  try {
    summary.status = take_steps(trainer, observer);
    trainer.check_state();
    observer.on_trained(trainer);
    summary.was_cut_short = summary.status == Status::completed && !trainer.is_finished();
    // This comes after the checkpoint, from which a longer run can thus go on.
    if (summary.status == Status::completed && trainer.progress().rows_done > 0) {
      trainer.end_epoch_early();
      observer.on_epoch(trainer);
    }
  } catch (const NonFiniteError& error) {
    divergence = error.what();
  }
  result.history = trainer.progress().history;
  summary.stopped_early = trainer.stopped_early() && !summary.was_cut_short;
  summary.converged = summary.stopped_early && trainer.has_converged();
  summary.epochs = trainer.progress().epochs_done();
  summary.steps = trainer.progress().step;
  if (divergence) {
    mark_diverged(summary, *divergence);
  }
  // A fit that ends early keeps its best model too; after divergence, if a metric vouches for it.
  const bool is_vouched_for = !divergence || !job.monitored_metric().empty();
  if (summary.status == Status::completed || (is_vouched_for && trainer.best_epoch() > 0)) {
    take_best_model(job, trainer, result, observer);
  }
  summary.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace descent
