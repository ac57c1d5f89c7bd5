#include "descent/report/run_reporter.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/chart_markup.hpp"
#include "descent/report/diagnostics.hpp"
#include "descent/report/model_checks.hpp"
#include "descent/report/run_page.hpp"
#include "descent/run/summary_file.hpp"

namespace descent {

void RunReporter::on_start(const FitView& fit) {
  std::filesystem::remove(folder_ / page_file_name);
  events_.emplace(folder_, fit.history);
  if (fit.trainer != nullptr) {
    start_recording(*fit.trainer);
  } else {
    std::filesystem::remove(folder_ / diagnostics_file_name);
  }
}

void RunReporter::start_recording(const Trainer& trainer) {
  const auto fresh = [&] {
    return Recording{trainer.shares(), {trainer.variables(), trainer.gradients()}};
  };
  recording_ = fresh();
  const std::int64_t step = trainer.progress().step;
  try {
    if (step > 0) {
      const Value saved = parse_json(read_file(folder_ / diagnostics_file_name));
      recording_->trace = StepTrace::from_value(saved.at("steps"));
      recording_->trace.rewind(step);
      recording_->probe.restore(saved.at("tensors"), step);
    }
  } catch (const InputError&) {
    // The file is not synced, so a power cut may damage it. That must not keep a run from resuming.
    recording_ = fresh();
  }
  recording_->probe.before(step);
}

Value RunReporter::recorded() const {
  Value value = Value::map();
  if (recording_) {
    value.set("shares", recording_->shares);
    value.set("steps", recording_->trace.to_value());
    value.set("tensors", recording_->probe.to_value());
  }
  return value;
}

void RunReporter::on_step(const FitView&, const StepResult& step) {
  if (recording_) {
    recording_->trace.add(step.step, step.mean_loss, step.learning_rate);
    recording_->probe.after(step.step);
    recording_->probe.before(step.step + 1);
  }
}

void RunReporter::on_epoch(const FitView& fit, const EpochRow& row) {
  events_->append(row);
  if (std::chrono::steady_clock::now() - drawn_at_ > std::chrono::seconds(5)) {
    draw_losses(fit.plan, fit.history, fit.trainer != nullptr ? fit.trainer->best_epoch() : 0);
  }
}

void RunReporter::on_checkpoint() {
  write_file(folder_ / diagnostics_file_name, to_json(recorded()), Sync::no);
}

void RunReporter::on_end(const Plan& plan, const FitResult& result) {
  events_->flush();
  draw_losses(plan, result.history, result.summary.best_epoch);
  Value diagnostics = recorded();
  const bool leads_with_model = writes_page_ && !plan.description.empty();
  add_diagnostics(plan, result,
                  leads_with_model ? affordable_importance(plan, result, false) : std::nullopt,
                  diagnostics);
  if (const bool is_one_network = std::exchange(recording_, std::nullopt).has_value();
      is_one_network && result.model && !result.summary.is_distilled()) {
    diagnostics.set("layers", count_dead_units(result.held_out.front().model, plan.first()));
  }
  diagnostics.set("data", fingerprint_of(plan.table()));
  write_file(folder_ / diagnostics_file_name, to_json(diagnostics), Sync::no);
  if (writes_page_) {
    const RunRecord record{.name = folder_title(folder_),
                           .folder = folder_,
                           .config = to_value(plan.config),
                           .curves = Curves::read(folder_),
                           .summary = summary_to_value(result.summary, plan),
                           .diagnostics = std::move(diagnostics)};
    write_file(folder_ / page_file_name, run_page(record), Sync::no);
  }
}

void RunReporter::draw_losses(const Plan& plan, const std::vector<EpochRow>& history,
                              std::int64_t best_epoch) {
  std::vector<double> train;
  std::vector<double> validation;
  for (const EpochRow& row : history) {
    train.push_back(value_of(row.metrics, "train_loss"));
    if (plan.row_counts().validation > 0) {
      validation.push_back(value_of(row.metrics, "validation_loss"));
    }
  }
  Chart chart = loss_chart(train, validation, std::min<std::size_t>(best_epoch, history.size()));
  chart.title = fmt::format("{}: {} loss", shortened(join(plan.table().schema().targets), 40),
                            plan.config.loss.type());
  write_file(folder_ / "loss.svg", chart_svg(chart), Sync::no);
  drawn_at_ = std::chrono::steady_clock::now();
}

}  // namespace descent
