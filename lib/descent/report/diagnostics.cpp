#include "descent/report/diagnostics.hpp"

#include "descent/report/model_checks.hpp"
#include "descent/report/plan_tables.hpp"

namespace descent {

std::optional<Importance> affordable_importance(const Plan& plan, const FitResult& result,
                                                bool needed) {
  if (!result.model || result.summary.status != Status::completed) {
    return std::nullopt;
  }
  const double share = std::min(0.05, plan.seconds_left() / (3 * result.summary.seconds));
  ImportanceEffort effort =
      ImportanceEffort::within(share, plan, *result.model, result.steps_taken);
  effort.rows = std::max<std::size_t>(effort.rows, needed ? 50 : 0);
  return effort.rows > 0 ? std::optional(measure_importance(*result.model, result.held_out,
                                                            plan.table(), effort))
                         : std::nullopt;
}

void add_diagnostics(const Plan& plan, const FitResult& result,
                     const std::optional<Importance>& importance, Value& diagnostics) {
  if (result.model) {
    diagnostics.set("fit", measure_fit(*result.model, result.held_out, plan));
    if (Value features = rank_generated_features(*result.model); !features.items().empty()) {
      diagnostics.set("generated", std::move(features));
    }
  }
  if (importance) {
    diagnostics.set("importance", to_value(*importance));
  }
  diagnostics.set("parameters", table_to_value(parameter_table(plan.first())));
}

}  // namespace descent
