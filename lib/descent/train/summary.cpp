#include "descent/train/summary.hpp"

#include "descent/kernels/instruction_set.hpp"

namespace descent {
namespace {

Value outcome_to_value(const Summary& summary) {
  return Value::map({{"status", name_of(summary.status)},
                     {"message", summary.message.empty() ? Value() : Value(summary.message)},
                     {"epochs", summary.epochs},
                     {"steps", summary.steps},
                     {"best_epoch", summary.best_epoch > 0 ? Value(summary.best_epoch) : Value()},
                     {"stopped_early", summary.stopped_early},
                     {"metrics", metrics_to_value(summary.metrics)},
                     {"seconds", summary.seconds},
                     {"folder", summary.folder.string()}});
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
          .seconds = value.at("seconds").number(),
          .folder = value.at("folder").text()};
}

}  // namespace

std::vector<std::string> choice_names(Status) { return {"completed", "diverged", "interrupted"}; }

std::vector<Metrics> Summary::fold_metrics() const {
  std::vector<Metrics> each;
  for (std::size_t fold = 0; best_epoch > 0 && fold < folds.size(); ++fold) {
    each.push_back(folds[fold].metrics);
  }
  return each;
}

Value summary_to_value(const Summary& summary, const Dataset& data) {
  Value columns = Value::map();
  for (const Column& column : data.table->columns()) {
    columns.entries().push_back({column.name, name_of(column.kind)});
  }
  const Value rows = Value::map({{"train", data.split.train.size()},
                                 {"validation", data.split.validation.size()},
                                 {"test", data.split.test.size()}});
  Value value = outcome_to_value(summary);
  value.set("task", name_of(data.encoder.task()));
  value.set("rows", rows);
  value.set("columns", columns);
  value.set("kernel", kernels::instruction_set());
  if (const std::vector<Metrics> each = summary.fold_metrics(); !each.empty()) {
    value.set("fold_mean", metrics_to_value(mean_of(each)));
    value.set("fold_spread", metrics_to_value(spread_of(each)));
  }
  if (!summary.folds.empty()) {
    Value& folds = value.set("folds", Value::list());
    for (const Summary& fold : summary.folds) {
      folds.push_back(outcome_to_value(fold));
    }
  }
  return value;
}

Summary summary_from_value(const Value& value) {
  Summary summary = outcome_from_value(value);
  if (const Value* folds = value.find("folds")) {
    for (const Value& fold : folds->items()) {
      summary.folds.push_back(outcome_from_value(fold));
    }
  }
  return summary;
}

}  // namespace descent
