#include "descent/train/summary.hpp"

#include "descent/kernels/instruction_set.hpp"

namespace descent {

std::vector<std::string> choice_names(Status) { return {"completed", "diverged", "interrupted"}; }

Value summary_to_value(const Summary& summary, const Dataset& data) {
  Value columns = Value::map();
  for (const Column& column : data.table->columns()) {
    columns.entries().push_back({column.name, name_of(column.kind)});
  }
  const Value rows = Value::map({{"train", data.split.train.size()},
                                 {"validation", data.split.validation.size()},
                                 {"test", data.split.test.size()}});
  return Value::map({{"status", name_of(summary.status)},
                     {"message", summary.message.empty() ? Value() : Value(summary.message)},
                     {"task", name_of(data.encoder.task())},
                     {"epochs", summary.epochs},
                     {"steps", summary.steps},
                     {"best_epoch", summary.best_epoch > 0 ? Value(summary.best_epoch) : Value()},
                     {"stopped_early", summary.stopped_early},
                     {"metrics", metrics_to_value(summary.metrics)},
                     {"rows", rows},
                     {"columns", columns},
                     {"kernel", kernels::instruction_set()},
                     {"seconds", summary.seconds},
                     {"folder", summary.folder.string()}});
}

Summary summary_from_value(const Value& value) {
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

}  // namespace descent
