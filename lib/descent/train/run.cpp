#include "descent/train/run.hpp"

#include <fmt/core.h>

#include <chrono>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/model/model_file.hpp"
#include "descent/train/checkpointer.hpp"
#include "descent/train/metrics_file.hpp"
#include "descent/train/run_log.hpp"

namespace descent {
namespace {

/// Takes a trainer to its end, and keeps the run folder up to date on the way.
class Run {
 public:
  Run(const Plan& plan, const RunOptions& options, const RunFolder& folder, Log& log)
      : plan_(plan),
        options_(options),
        folder_(folder),
        log_(folder / "train.log", options.earlier, log),
        trainer_(plan),
        checkpointer_(plan, folder, options.sync),
        view_{plan, trainer_, folder} {}

  Summary to_end() {
    begin();
    Summary summary{.folder = std::filesystem::absolute(folder_.path())};
    try {
      summary.status = train();
      checkpointer_.save(trainer_);
    } catch (const NonFiniteError& error) {
      summary.status = Status::diverged;
      summary.message = divergence_message(error);
    }
    finish(summary);
    return summary;
  }

 private:
  void begin() {
    write_file(folder_ / "config.yaml", to_yaml(to_value(plan_.config)), Sync::no);
    const Split& split = plan_.data->split;
    log_.info(
        fmt::format("training {} parameters on {} rows ({} for validation, {} for test); {} "
                    "kernels, {} thread{}",
                    format_count(plan_.weight_count), split.train.size(), split.validation.size(),
                    split.test.size(), kernels::instruction_set(), trainer_.team().size(),
                    trainer_.team().size() == 1 ? "" : "s"));
    tell(&Observer::on_start);
  }

  Status train() {
    MetricsFile metrics(folder_ / "metrics.csv", plan_, trainer_.progress().history);
    while (!trainer_.is_finished()) {
      const StepResult step = trainer_.step();
      tell(&Observer::on_step, step);
      if (step.ended_epoch) {
        const EpochRow& row = trainer_.progress().history.back();
        metrics.append(row);
        log_.record(fmt::format("epoch {}: {}", row.epoch, format_metrics(row.metrics)));
        tell(&Observer::on_epoch, row);
      }
      if (options_.should_stop && options_.should_stop(trainer_.progress()) &&
          !trainer_.is_finished()) {
        return Status::interrupted;
      }
      if (checkpointer_.is_due(trainer_.progress().step)) {
        checkpointer_.save(trainer_);
      }
    }
    return Status::completed;
  }

  std::string divergence_message(const NonFiniteError& error) const {
    return fmt::format(
        "training diverged at step {} (epoch {}): {}; lower optimizer.learning_rate, or add "
        "`constraint: {{type: clip_global_norm, threshold: 1}}`",
        trainer_.progress().step, trainer_.progress().epochs_done() + 1, error.what());
  }

  void finish(Summary& summary) {
    summary.stopped_early = trainer_.stopped_early();
    summary.epochs = trainer_.progress().epochs_done();
    summary.steps = trainer_.progress().step;
    // A diverged run keeps its best model only if a metric vouches for it.
    const bool is_vouched_for =
        summary.status == Status::diverged && !plan_.monitored_metric().empty();
    if (trainer_.best_epoch() > 0 && (summary.status == Status::completed || is_vouched_for)) {
      summary.best_epoch = trainer_.best_epoch();
      summary.metrics = best_metrics();
      save_model(folder_ / model_file_name, trainer_.best_model(), options_.sync);
    } else if (summary.status == Status::completed) {
      summary.status = Status::diverged;
      summary.message = fmt::format("{} was not finite in any epoch, so there is no best model",
                                    plan_.monitored_metric());
    }
    summary.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    log_.record(
        fmt::format("{}: {}", name_of(summary.status),
                    summary.message.empty() ? format_metrics(summary.metrics) : summary.message));
    tell(&Observer::on_end, summary);
    // The summary comes last: a folder that has one has everything else.
    write_file(folder_ / "summary.json", to_pretty_json(summary_to_value(summary, *plan_.data)),
               options_.sync);
  }

  Metrics best_metrics() {
    Metrics metrics = trainer_.progress().history.at(trainer_.best_epoch() - 1).metrics;
    if (const Rows& test = plan_.data->split.test; !test.empty()) {
      Evaluator evaluator(trainer_.best_model(), *plan_.data->table, trainer_.team());
      const Metrics scores = evaluator.score(test, "test_");
      metrics.insert(metrics.end(), scores.begin(), scores.end());
    }
    return metrics;
  }

  template <class Event, class... Details>
  void tell(Event event, const Details&... details) {
    for (Observer* observer : options_.observers) {
      (observer->*event)(view_, details...);
    }
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Plan& plan_;
  const RunOptions& options_;
  const RunFolder& folder_;
  RunLog log_;
  Trainer trainer_;
  Checkpointer checkpointer_;
  RunView view_;
};

}  // namespace

Summary run(const Plan& plan, const RunOptions& options, Log& log) {
  const RunFolder folder(options.folder, options.existing);
  return Run(plan, options, folder, log).to_end();
}

}  // namespace descent
