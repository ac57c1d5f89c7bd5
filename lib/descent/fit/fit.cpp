#include "descent/train/fit.hpp"

#include <chrono>

#include "descent/core/error.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/planner.hpp"

namespace descent {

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
