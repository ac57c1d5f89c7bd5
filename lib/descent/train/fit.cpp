#include "descent/train/fit.hpp"

#include <fmt/format.h>

#include <chrono>

#include "descent/core/error.hpp"
#include "descent/train/fit_plan.hpp"
#include "descent/train/observers.hpp"
#include "descent/train/planner.hpp"

namespace descent {
namespace {

/// The validation metrics stay, as the refitted model has no rows left to be validated on.
void refit(const Plan& plan, FitResult& result, Observer& observer, Cluster& cluster) {
  Summary& summary = result.summary;
  const Plan on_all_rows = make_refit_plan(plan, summary.best_epoch);
  observer.info(fmt::format("refitting on {} rows for {} epochs", on_all_rows.row_counts().train,
                            summary.best_epoch));
  StopWhen stopped([&](const Progress& progress) { return observer.should_stop(progress); });
  Observers observers;
  observers.add(stopped);
  observers.add(observer.observe_part("refit"));
  FitResult second = fit(on_all_rows, observers, cluster);
  summary.status = second.summary.status;
  summary.message = second.summary.message.empty() ? "" : "refit: " + second.summary.message;
  if (summary.status != Status::completed) {
    return;
  }
  summary.refitted = true;
  result.model = std::move(second.model);
  for (Metric& metric : summary.metrics) {
    if (metric.name.starts_with("test_")) {
      metric.value = value_of(second.summary.metrics, metric.name);
    }
  }
}

}  // namespace

FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster) {
  const auto start = std::chrono::steady_clock::now();
  FitResult result = plan.members.size() == 1 ? train_network(plan, observer, cluster)
                                              : train_members(plan, observer, cluster);
  result.validated = result.model;
  if (plan.config.train.refit && result.summary.status == Status::completed) {
    refit(plan, result, observer, cluster);
  }
  result.summary.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  observer.on_end(plan, result);
  return result;
}

Table load_table(const Config& config, Log& log) {
  return load_table_of(config, InitialModel::load(config).kept_by(config.run.model), log);
}

Model fit(const Table& table, const Config& config, Observer& observer) {
  const Plan plan = Planner(observer).plan(config, observer, std::make_shared<const Table>(table));
  FitResult result = fit(plan, observer);
  if (result.summary.status == Status::diverged) {
    throw NonFiniteError(result.summary.message);
  }
  if (!result.model) {
    throw Error("training was stopped before its first epoch ended, so there is no model");
  }
  return std::move(*result.model);
}

Model fit(const Table& table, const Config& config) {
  Observer nobody;
  return fit(table, config, nobody);
}

}  // namespace descent
