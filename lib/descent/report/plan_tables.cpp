#include "descent/report/plan_tables.hpp"

#include <fmt/format.h>

#include <map>

#include "descent/core/text.hpp"
#include "descent/nn/network.hpp"
#include "descent/optim/resolved_spec.hpp"

namespace descent {
namespace {

/// "params.0 (lr_mult, decay_mult); params.2 (frozen)".
std::string describe_setters(const ResolvedSpec& spec) {
  std::map<std::size_t, std::vector<std::string>> keys_by_entry;
  const auto note = [&](const auto& setting, const char* key) {
    if (setting.entry) {
      keys_by_entry[*setting.entry].emplace_back(key);
    }
  };
  note(spec.lr_mult, "lr_mult");
  note(spec.decay_mult, "decay_mult");
  note(spec.frozen, "frozen");
  note(spec.init, "init");
  note(spec.optimizer, "optimizer");
  note(spec.schedule, "schedule");
  note(spec.regularizer, "regularizer");
  note(spec.constraint, "constraint");

  std::vector<std::string> parts;
  parts.reserve(keys_by_entry.size());
  for (const auto& [entry, keys] : keys_by_entry) {
    parts.push_back(fmt::format("params.{} ({})", entry, join(keys)));
  }
  return parts.empty() ? "-" : join(parts, "; ");
}

/// With the coefficient that is in effect.
std::string describe_regularizer(const ResolvedSpec& spec) {
  const Regularizer& regularizer = spec.regularizer.value;
  const Value options = to_value(regularizer);
  const Value* coefficient = options.find("coefficient");
  if (coefficient == nullptr) {
    return regularizer.is_none() ? "-" : describe(regularizer);
  }
  return fmt::format("{} {:g}", regularizer.type(), coefficient->number() * spec.decay_mult.value);
}

std::string describe_constraints(const Constraints& constraints) {
  std::vector<std::string> parts;
  for (const Constraint& constraint : constraints) {
    const Value options = to_value(constraint);
    const Value* threshold = options.find("threshold");
    parts.push_back(threshold != nullptr
                        ? fmt::format("{} {}", constraint.type(), threshold->text())
                        : describe(constraint));
  }
  return parts.empty() ? "-" : join(parts);
}

}  // namespace

TextTable column_table(const Table& table) {
  TextTable result{{"column", "kind", "role", "note"}};
  for (const Column& column : table.columns()) {
    const bool is_used = column.kind != ColumnKind::ignored;
    result.rows.push_back(
        {column.name, name_of(column.kind), is_used ? name_of(column.role) : "-", column.note});
  }
  return result;
}

TextTable parameter_table(const NetworkJob& plan) {
  TextTable result{{"parameter", "shape", "optimizer", "rate", "schedule", "decay", "regularizer",
                    "constraint", "set by"}};
  const Network network(plan.config.model.architecture, plan.data->encoder.shape());
  for (const NamedShape& weight : network.parameters()) {
    const ResolvedSpec spec = resolve(plan.config.recipe, weight.name);
    const Rule& rule = spec.optimizer.value;
    std::vector<std::string> update{
        std::string(rule.type()),
        fmt::format("{:g}", rule.learning_rate() * spec.lr_mult.value),
        std::string(spec.schedule.value.type()),
        fmt::format("{:g}", rule.weight_decay() * spec.decay_mult.value),
        describe_regularizer(spec),
        describe_constraints(spec.constraint.value)};
    if (spec.frozen.value) {
      std::ranges::fill(update, "-");
      update.front() = "frozen";
    }
    update.insert(update.begin(), {weight.name, format_shape(weight.shape)});
    update.push_back(describe_setters(spec));
    result.rows.push_back(std::move(update));
  }
  return result;
}

}  // namespace descent
