#include "descent/report/run_reporter.hpp"

#include "descent/core/error.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/model_checks.hpp"
#include "descent/report/plan_tables.hpp"
#include "descent/report/run_page.hpp"
#include "descent/train/checkpointer.hpp"

namespace descent {

RunReporter::Recording::Recording(const RunView& run)
    : events(run.folder.path(), run.trainer.progress().history),
      probe(run.trainer.variables(), run.trainer.gradients()) {
  if (run.trainer.progress().step > 0) {
    take_up(run);
  }
  probe.before(run.trainer.progress().step);
}

void RunReporter::Recording::take_up(const RunView& run) {
  const std::int64_t step = run.trainer.progress().step;
  try {
    const Value saved = parse_json(read_file(run.folder / diagnostics_file_name));
    trace = StepTrace::from_value(saved.at("steps"));
    trace.rewind(step);
    probe.restore(saved.at("tensors"), step);
  } catch (const InputError&) {
    // The file is not synced, so a power cut may damage it. That must not keep a run from resuming.
    trace = StepTrace();
    probe = TensorProbe(run.trainer.variables(), run.trainer.gradients());
  }
}

Value RunReporter::Recording::to_value(const RunView& run) const {
  Value value = Value::map({{"shares", run.trainer.shares()}});
  value.set("steps", trace.to_value());
  value.set("tensors", probe.to_value());
  return value;
}

void RunReporter::on_start(const RunView& run) {
  std::filesystem::remove(run.folder / page_file_name);
  recording_ = std::make_unique<Recording>(run);
}

void RunReporter::on_step(const RunView&, const StepResult& step) {
  recording_->trace.add(step.step, step.mean_loss, step.learning_rate);
  recording_->probe.after(step.step);
  recording_->probe.before(step.step + 1);
}

void RunReporter::on_epoch(const RunView& run, const EpochRow& row) {
  recording_->events.append(row);
  plotter_.on_epoch(run, row);
}

void RunReporter::on_checkpoint(const RunView& run) {
  write_file(run.folder / diagnostics_file_name, to_json(recording_->to_value(run)), Sync::no);
}

void RunReporter::on_end(const RunView& run, const Summary& summary) {
  recording_->events.flush();
  Value diagnostics = recording_->to_value(run);
  recording_.reset();
  plotter_.on_end(run, summary);

  if (summary.best_epoch > 0) {
    diagnostics.set("fit", measure_fit(run.trainer.best_model(), *run.plan.data));
    diagnostics.set("layers", count_dead_units(run.trainer.best_model(), run.plan));
  }
  conclude(run.plan, run.folder, summary, std::move(diagnostics));
}

void RunReporter::on_folds_start(const FoldsView& folds) {
  std::filesystem::remove(folds.folder / page_file_name);
  std::filesystem::remove(folds.folder / diagnostics_file_name);
  mean_events_ = std::make_unique<EventFile>(folds.folder.path(), folds.history);
}

void RunReporter::on_folds_epoch(const FoldsView& folds, const EpochRow& row) {
  mean_events_->append(row);
  plotter_.on_folds_epoch(folds, row);
}

void RunReporter::on_folds_end(const FoldsView& folds, const Summary& summary,
                               const Model* ensemble) {
  mean_events_->flush();
  mean_events_.reset();
  plotter_.on_folds_end(folds, summary, ensemble);
  Value diagnostics = Value::map();
  if (ensemble != nullptr) {
    diagnostics.set("fit", measure_fit(*ensemble, *folds.plan.data));
  }
  conclude(folds.plan, folds.folder, summary, std::move(diagnostics));
}

void RunReporter::conclude(const Plan& plan, const RunFolder& folder, const Summary& summary,
                           Value diagnostics) const {
  diagnostics.set("data", fingerprint_of(*plan.data));
  diagnostics.set("parameters", table_to_value(parameter_table(plan)));
  write_file(folder / diagnostics_file_name, to_json(diagnostics), Sync::no);
  if (writes_page_) {
    const RunRecord record{.name = folder_title(folder.path()),
                           .config = to_value(plan.config),
                           .curves = Curves::read(folder.path()),
                           .summary = summary_to_value(summary, *plan.data),
                           .diagnostics = std::move(diagnostics)};
    write_file(folder / page_file_name, run_page(record), Sync::no);
  }
}

}  // namespace descent
