#include "descent/train/fit.hpp"

#include <chrono>

#include "descent/calibrate/intervals.hpp"
#include "descent/core/error.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/fit/planner.hpp"

namespace descent {
namespace {

/// One network without a head to fit is its own result.
FitResult train_and_combine(const Plan& plan, TimeBudget& budget, Observer& observer,
                            Cluster& cluster) {
  NetworkResults trained;
  if (plan.has_parts()) {
    trained = train_networks(plan, budget, observer, cluster);
  } else {
    const StepLimit limit = plan.first().limit ? plan.first().limit : budget.limit_for(0, 1);
    trained.history =
        trained.networks.emplace_back(train_network(plan, limit, observer, cluster))->history;
  }
  const std::optional<FitResult>& first = trained.networks.front();
  const bool is_plain =
      !plan.has_parts() &&
      (!first->model || (!plan.config.decision && plan.config.calibration == Calibration::none));
  ThreadPool pool(is_plain ? 1 : std::min(threads_for_networks(plan, cluster), usable_cores()));
  FitResult result = is_plain ? *first : combine(plan, trained, pool, observer);
  for (const std::optional<FitResult>& network : trained.networks) {
    // With the step at which it diverged, so that a rerun ends alike.
    result.steps_taken.push_back(network ? network->summary.steps +
                                               (network->summary.status == Status::diverged ? 1 : 0)
                                         : 0);
  }
  return result;
}

/// What `evaluate`, `explain` and intervals need to know of the training rows.
void add_distributions(const Plan& plan, Model& model, std::span<const HeldOut> held_out) {
  const Split& split = plan.first().data->split;
  Rows rows = split.train;
  if (plan.config.train.is_cross_validation() || plan.config.train.refit) {
    rows.insert(rows.end(), split.validation.begin(), split.validation.end());
  }
  model.histograms = make_histograms(*model.schema, plan.table(), rows);
  if (plan.table().task() == Task::regression) {
    model.head.intervals = fit_intervals(held_out, plan.table(), model.histograms);
  }
}

}  // namespace

FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster) {
  const auto start = std::chrono::steady_clock::now();
  TimeBudget budget(plan, cluster);
  FitResult result = train_and_combine(plan, budget, observer, cluster);
  if (plan.config.train.refit && result.summary.status == Status::completed) {
    refit(plan, budget, result, observer, cluster);
  }
  if (result.model) {
    add_distributions(plan, *result.model, result.held_out);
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
  if (!result.summary.message.empty()) {
    throw UnreachedDecision(result.summary.message, std::move(*result.model));
  }
  return std::move(*result.model);
}

Model fit(const Table& table, const Config& config) {
  Observer nobody;
  return fit(table, config, nobody);
}

}  // namespace descent
