#include "descent/run/run_recorder.hpp"

#include "descent/model/model_file.hpp"
#include "descent/run/out_of_fold.hpp"
#include "descent/run/resume.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/stored_config.hpp"

namespace descent {

namespace {

/// The config that gives the same weights on a machine of any speed.
RunConfig as_it_was_done(RunConfig config, const FitResult& result) {
  if (result.summary.status == Status::completed) {
    config.train.time_limit.reset();
    config.train.max_steps =
        result.summary.was_cut_short ? std::optional(result.steps_taken) : std::nullopt;
    config.train.refit = result.summary.refitted;
  }
  return config;
}

}  // namespace

RunRecorder::RunRecorder(RunFolder folder, Settings settings, MemoryLog earlier)
    : folder_(std::move(folder)),
      settings_(std::move(settings)),
      earlier_(std::move(earlier)),
      reporter_(settings_.make_reporter ? settings_.make_reporter(folder_.path())
                                        : std::make_unique<Reporter>()) {}

void RunRecorder::on_start(const FitView& fit) {
  const Plan& plan = fit.plan;
  if (fit.trainer != nullptr) {
    share_checkpoint(fit, newest_checkpoint(plan, folder_), *settings_.cluster);
    checkpointer_.emplace(plan, folder_, settings_.sync);
  }
  folder_.save_config(to_stored(plan.config), settings_.sync);
  log_.emplace(folder_ / "train.log", earlier_);
  // They no longer tell how far the run is.
  std::filesystem::remove(folder_ / "summary.json");
  if (fit.trainer != nullptr && fit.trainer->progress().step == 0) {
    std::filesystem::remove(folder_ / model_file_name);
  }
  if (plan.initial.model && !is_part_) {
    save_model(folder_ / initial_model_file_name, *plan.initial.model, settings_.sync);
  }
  metrics_.emplace(folder_ / "metrics.csv", plan, fit.history);
  reporter_->on_start(fit);
}

bool RunRecorder::reads_tensors_after(std::int64_t step) const {
  return reporter_->reads_tensors_after(step) || (checkpointer_ && checkpointer_->is_due(step + 1));
}

void RunRecorder::on_step(const FitView& fit, const StepResult& step) {
  reporter_->on_step(fit, step);
  if (!step.ended_epoch) {
    save_checkpoint_if_due(fit);
  }
}

void RunRecorder::on_epoch(const FitView& fit, const EpochRow& row) {
  metrics_->append(row);
  log_->record(row);
  reporter_->on_epoch(fit, row);
  save_checkpoint_if_due(fit);
}

void RunRecorder::save_checkpoint_if_due(const FitView& fit) {
  if (checkpointer_ && fit.trainer->steps_under_way() == 0 &&
      checkpointer_->is_due(fit.trainer->progress().step)) {
    on_trained(fit);
  }
}

void RunRecorder::on_trained(const FitView& fit) {
  reporter_->on_checkpoint();
  checkpointer_->save(*fit.trainer);
}

void RunRecorder::on_end(const Plan& plan, const FitResult& result) {
  // A run that is extended and ends early does not lose what it had.
  const bool keeps_refit = had_refit_ && result.summary.status != Status::completed &&
                           std::filesystem::exists(folder_ / model_file_name);
  if (result.model && !keeps_refit) {
    save_model(folder_ / model_file_name, *result.model, settings_.sync);
  }
  if (result.model && plan.has_folds()) {
    save_out_of_fold(folder_ / out_of_fold_file_name, plan.table(), result.held_out,
                     settings_.sync);
  }
  if (plan.config.train.time_limit || result.summary.was_cut_short) {
    folder_.save_config(to_stored(as_it_was_done(plan.config, result)), settings_.sync);
  }
  log_->record(result.summary);
  reporter_->on_end(plan, result);
  folder_.save_summary(summary_to_value(result.summary, plan, folder_.path()), settings_.sync);
}

std::unique_ptr<Observer> RunRecorder::observe_part(const std::string& name) {
  auto part =
      std::make_unique<RunRecorder>(RunFolder(folder_ / name, Existing::resume, {}), settings_);
  part->is_part_ = true;
  return part;
}

}  // namespace descent
