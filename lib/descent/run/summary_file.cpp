#include "descent/run/summary_file.hpp"

#include "descent/kernels/instruction_set.hpp"

namespace descent {
namespace {

Value outcome_to_value(const Summary& summary, const std::filesystem::path& folder) {
  return Value::map({{"status", name_of(summary.status)},
                     {"message", summary.message.empty() ? Value() : Value(summary.message)},
                     {"epochs", summary.epochs},
                     {"steps", summary.steps},
                     {"best_epoch", summary.best_epoch > 0 ? Value(summary.best_epoch) : Value()},
                     {"stopped_early", summary.stopped_early},
                     {"metrics", metrics_to_value(summary.metrics)},
                     {"seconds", summary.seconds},
                     {"folder", folder.string()}});
}

Summary outcome_from_value(const Value& value) {
  const Value& message = value.at("message");
  const Value& best_epoch = value.at("best_epoch");
  return {.status = from_value<Status>(value.at("status")),
          .message = message.is_null() ? "" : message.text(),
          .stopped_early = value.at("stopped_early").boolean(),
          .epochs = value.at("epochs").integer(),
          .steps = value.at("steps").integer(),
          .best_epoch = best_epoch.is_null() ? 0 : best_epoch.integer(),
          .metrics = metrics_from_value(value.at("metrics")),
          .seconds = value.at("seconds").number()};
}

Value members_to_value(const Summary& summary, const Plan& plan,
                       const std::filesystem::path& folder) {
  Value members = Value::list();
  for (const Summary& member : summary.members) {
    members.push_back(
        outcome_to_value(member, folder / plan.folder_of_member(members.items().size())));
  }
  if (summary.members.empty()) {
    members.push_back(Value::map({{"metrics", metrics_to_value(summary.metrics)}}));
  }
  for (Value& member : members.items()) {
    member.set("weight", 1 / static_cast<double>(plan.members.size()));
  }
  return members;
}

}  // namespace

Value summary_to_value(const Summary& summary, const Plan& plan,
                       const std::filesystem::path& folder) {
  Value columns = Value::map();
  for (const Column& column : plan.table().columns()) {
    columns.entries().push_back({column.name, name_of(column.kind)});
  }
  const auto [train, validation, test] = plan.row_counts();
  const std::filesystem::path whole = folder.empty() ? folder : std::filesystem::absolute(folder);
  Value value = outcome_to_value(summary, whole);
  value.set("refitted", summary.refitted);
  value.set("task", name_of(plan.table().task()));
  value.set("rows", Value::map({{"train", train}, {"validation", validation}, {"test", test}}));
  value.set("columns", columns);
  value.set("kernel", kernels::instruction_set());
  value.set("expect", check_expectations(plan.config.expect, summary.metrics));
  value.set("members", members_to_value(summary, plan, whole));
  if (plan.config.train.is_cross_validation()) {
    value.set("folds", value.at("members"));
    if (const std::vector<Metrics> each = summary.member_metrics(); !each.empty()) {
      value.set("fold_mean", metrics_to_value(mean_of(each)));
      value.set("fold_spread", metrics_to_value(spread_of(each)));
    }
  }
  return value;
}

Summary summary_from_value(const Value& value) {
  Summary summary = outcome_from_value(value);
  const Value* refitted = value.find("refitted");
  summary.refitted = refitted != nullptr && refitted->boolean();
  const Value* folds = value.find("folds");
  const Value* members = folds != nullptr ? folds : value.find("members");
  if (members != nullptr && (members == folds || members->items().size() > 1)) {
    std::ranges::transform(members->items(), std::back_inserter(summary.members),
                           outcome_from_value);
  }
  return summary;
}

}  // namespace descent
