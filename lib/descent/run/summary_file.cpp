#include "descent/run/summary_file.hpp"

#include <fmt/chrono.h>

#include <cmath>

#include "descent/run/judged_rows.hpp"
#include "descent/train/devices.hpp"

namespace descent {
namespace {

Value outcome_to_value(const TrainingSummary& summary, const std::filesystem::path& folder) {
  return Value::map({{"status", name_of(summary.status)},
                     {"message", summary.message.empty() ? Value() : Value(summary.message)},
                     {"epochs", summary.epochs},
                     {"steps", summary.steps},
                     {"best_epoch", summary.best_epoch > 0 ? Value(summary.best_epoch) : Value()},
                     {"stopped_early", summary.stopped_early},
                     {"converged", summary.converged},
                     {"metrics", metrics_to_value(summary.metrics)},
                     {"seconds", summary.seconds},
                     {"folder", folder.string()}});
}

TrainingSummary outcome_from_value(const Value& value) {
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
          .converged = value.find("converged") != nullptr && value.at("converged").boolean()};
}

Value parts_to_value(const std::vector<PartSummary>& parts, const std::filesystem::path& folder) {
  Value list = Value::list();
  for (const PartSummary& part : parts) {
    list.push_back(outcome_to_value(part, part.folder.empty() ? "" : folder / part.folder));
    list.items().back().set("weight", part.weight);
  }
  return list;
}

/// Without `ensemble.members`, the file lists the model's networks as its members.
Value members_to_value(const Summary& summary, const Plan& plan,
                       const std::filesystem::path& folder) {
  const std::optional<EnsembleOptions>& listed = plan.config.ensemble;
  const std::vector<PartSummary>& parts =
      listed || plan.members.size() > 1 ? summary.members : summary.folds;
  if (parts.empty()) {
    return Value::list(
        {Value::map({{"metrics", metrics_to_value(summary.metrics)}, {"weight", 1.0}})});
  }
  Value members = parts_to_value(parts, folder);
  for (std::size_t i = 0; listed && i < parts.size(); ++i) {
    members.items()[i].set("member", parts[i].index + 1);
    members.items()[i].set("settings", listed->members[parts[i].index]);
  }
  return members;
}

/// A row's time as a file could spell it, or its number if the file's order is the time.
Value time_of(const Plan& plan, std::uint32_t row) {
  const Table& table = plan.table();
  if (!plan.config.data.time) {
    return table.labels().record_of(row);
  }
  const Column& column = table.at(*plan.config.data.time);
  const double time = column.value_in(table.row(row));
  if (column.kind != ColumnKind::date) {
    return time;
  }
  const std::tm date = fmt::gmtime(static_cast<std::time_t>(std::floor(time)));
  return column.date.has_time ? fmt::format("{:%F %T}", date) : fmt::format("{:%F}", date);
}

/// Tells of each fold of a backtest which times it is judged on.
void add_windows(Value& folds, const Plan& plan) {
  const Table& table = plan.table();
  const Column* times = plan.config.data.time ? &table.at(*plan.config.data.time) : nullptr;
  for (std::size_t fold = 0; fold < folds.items().size(); ++fold) {
    const Split& split = plan.split(fold);
    const auto [first, last] = std::ranges::minmax(split.validation, {}, [&](std::uint32_t row) {
      return times != nullptr ? times->value_in(table.row(row)) : row;
    });
    folds.items()[fold].set("window", Value::map({{"from", time_of(plan, first)},
                                                  {"to", time_of(plan, last)},
                                                  {"train_rows", split.train.size()},
                                                  {"validation_rows", split.validation.size()}}));
  }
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
  value.set("version", DESCENT_VERSION);
  value.set("refitted", summary.refitted);
  value.set("teacher", summary.is_distilled()
                           ? Value::map({{"metrics", metrics_to_value(summary.teacher_metrics)}})
                           : Value());
  value.set("cut_short", summary.was_cut_short);
  value.set("time_limit", to_value(plan.config.train.time_limit));
  value.set("task", name_of(plan.table().task()));
  value.set("rows", Value::map({{"train", train}, {"validation", validation}, {"test", test}}));
  std::ranges::copy(describe_judged_rows(plan).entries(), std::back_inserter(value.entries()));
  if (const OutputEncoding& output = plan.first().data->encoder.output();
      output.classes.size() == 2) {
    value.set("positive", output.classes[output.positive]);
  }
  value.set("threshold", summary.threshold);
  value.set("columns", columns);
  Value& leaking = value.set("leaking_inputs", Value::list());
  for (const Column& column : plan.table().columns()) {
    leaking.items().insert(leaking.items().end(), column.gives_target_away ? 1 : 0, column.name);
  }
  value.set("kernel", kernels_of(plan.first()));
  value.set("expect", check_expectations(plan.config.expect, summary.metrics));
  value.set("members", members_to_value(summary, plan, whole));
  if (plan.has_folds()) {
    Value& folds = value.set("folds", parts_to_value(summary.folds, whole));
    if (plan.config.data.split_kind() == SplitKind::time) {
      add_windows(folds, plan);
    }
    if (summary.best_epoch > 0) {
      const std::vector<Metrics> each = metrics_of(summary.folds);
      value.set("fold_mean", metrics_to_value(mean_of(each)));
      value.set("fold_spread", metrics_to_value(spread_of(each)));
    }
  }
  return value;
}

std::string headline_of(const Value& saved) {
  const Value* headline = saved.find("headline");
  return headline != nullptr ? headline->text()
                             : metric_names(from_value<Task>(saved.at("task"))).at(1);
}

Metrics baseline_of(const Value& saved) {
  const Value* baseline = saved.find("baseline");
  return baseline != nullptr ? metrics_from_value(*baseline) : Metrics();
}

Summary summary_from_value(const Value& value) {
  Summary summary{outcome_from_value(value)};
  const auto flag = [&](std::string_view key) {
    return value.find(key) != nullptr && value.at(key).boolean();
  };
  summary.refitted = flag("refitted");
  summary.was_cut_short = flag("cut_short");
  if (const Value* metrics = setting_in(value, "teacher", "metrics")) {
    summary.teacher_metrics = metrics_from_value(*metrics);
  }
  summary.threshold = value.find("threshold") != nullptr ? value.at("threshold") : Value();
  const auto read_parts = [&](std::string_view key, std::vector<PartSummary>& parts) {
    for (const Value& part :
         value.find(key) != nullptr ? value.at(key).items() : std::vector<Value>()) {
      if (part.find("status") != nullptr) {
        const Value* weight = part.find("weight");
        const Value* number = part.find("member");
        parts.push_back(
            {outcome_from_value(part),
             number != nullptr ? static_cast<std::size_t>(number->integer() - 1) : parts.size(),
             weight != nullptr ? weight->number() : 1});
      }
    }
  };
  read_parts("folds", summary.folds);
  read_parts(value.find("members") != nullptr ? "members" : "folds", summary.members);
  return summary;
}

}  // namespace descent
