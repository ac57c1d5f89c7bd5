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

  const Dataset& data = *run.plan.data;
  diagnostics.set("data", fingerprint_of(data));
  diagnostics.set("parameters", table_to_value(parameter_table(run.plan)));
  if (summary.best_epoch > 0) {
    diagnostics.set("fit", measure_fit(run.trainer.best_model(), data));
    diagnostics.set("layers", count_dead_units(run.trainer.best_model(), run.plan));
  }
  write_file(run.folder / diagnostics_file_name, to_json(diagnostics), Sync::no);
  if (writes_page_) {
    const RunRecord record{.name = folder_title(run.folder.path()),
                           .config = to_value(run.plan.config),
                           .curves = Curves::read(run.folder.path()),
                           .summary = summary_to_value(summary, data),
                           .diagnostics = std::move(diagnostics)};
    write_file(run.folder / page_file_name, run_page(record), Sync::no);
  }
}

}  // namespace descent
