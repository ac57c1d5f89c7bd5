#include "descent/sweep/trial_planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "descent/config/difference.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/read_config.hpp"

namespace descent {
namespace {

/// The keys of `data` that change the table, but leave its rows.
const std::vector<std::string> column_keys{"inputs",  "ignore", "categorical", "numeric",
                                           "columns", "cache",  "id"};

Value without_keys(Value map, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    map.erase(key);
  }
  return map;
}

/// All that decides which rows a trial is judged on.
Value split_settings(const RunConfig& config) {
  Value settings = dataset_settings(config);
  const Value unencoded = without_keys(settings.at("data"), DataOptions::encoding_keys());
  settings.set("data", without_keys(unencoded, column_keys));
  return settings;
}

void check_swept_keys(const SweepOptions& options, Problems& problems, Log& log) {
  for (const SweepParameter& parameter : options.parameters.list) {
    const std::string section = split(parameter.key, '.').front();
    if (section == "sweep" || section == "extends" || section == "preset") {
      problems.add(parameter.values[0].origin(), "sweep.parameters." + parameter.key,
                   "this key cannot be swept");
    }
    const bool changes_loss = section == "loss" ||
                              parameter.key.starts_with("data.class_weights") ||
                              parameter.key == "data.target_transform";
    if (changes_loss && (options.metric == "validation_loss" || options.metric == "train_loss")) {
      log.warn(fmt::format("{} changes what {} measures; rank by another sweep.metric",
                           parameter.key, options.metric));
    }
  }
}

/// Passes each warning on once, and only a few, since a range can give every trial its own.
class SpaceWarnings final : public Log {
 public:
  explicit SpaceWarnings(Log& next) : next_(next) {}

  void info(const std::string&) override {}
  void warn(const std::string& message) override {
    constexpr std::size_t most = 5;
    if (told_.size() < most && told_.insert(message).second) {
      next_.warn("for some of the sweep's values, " + message);
    }
  }

 private:
  Log& next_;
  std::set<std::string> told_;
};

}  // namespace

TrialPlanner::TrialPlanner(Config base, Log& log)
    : base_(std::move(base)), log_(log), planner_(log) {}

Config TrialPlanner::config_for(const Value& settings, Problems& problems) const {
  Value tree = base_.given;
  tree.erase("sweep");
  for (const auto& [key, value] : settings.entries()) {
    apply_override(tree, key, value, given_stack_rules(), problems);
  }
  Config trial = config_from(std::move(tree), problems);
  trial.run.data.format = base_.run.data.format;
  return trial;
}

void TrialPlanner::refuse_other_split(const Config& trial, Problems& problems) const {
  for (const Difference& change :
       differences(split_settings(base_.run), split_settings(trial.run))) {
    trial.report(problems, change.key,
                 "this cannot be swept, since all trials must be judged on the same rows");
  }
}

Plan TrialPlanner::plan_for(const Value& settings, std::int64_t repeat,
                            const std::vector<Value>& stored_members) {
  MemoryLog unheard;
  return plan_for(settings, repeat, stored_members, unheard);
}

Plan TrialPlanner::plan_for(const Value& settings, std::int64_t repeat,
                            const std::vector<Value>& stored_members, Log& log) {
  Problems problems;
  Config trial = config_for(settings, problems);
  problems.throw_if_any();
  if (repeat > 0) {
    Value varied = settings;
    if (base_.run.sweep->varies(Varied::seed)) {
      varied.set("seed", trial.run.seed + repeat);
    }
    if (base_.run.sweep->varies(Varied::split)) {
      varied.set("data.validation_seed", trial.run.data.validation_seed.value_or(0) + repeat);
    }
    trial = config_for(varied, problems);
  }
  // In a sweep of an earlier release, new trials take the members that its first one has.
  const bool is_new_in_old_sweep = stored_members.empty() && base_.run.data.format < current_format;
  trial.stored_members = is_new_in_old_sweep ? base_.stored_members : stored_members;
  return planner_.plan(trial, log);
}

std::vector<Point> TrialPlanner::validate_settings(const Space& space) const {
  std::vector<Point> points =
      space.options().method == SweepMethod::grid ? std::vector<Point>() : space.corners();
  // TPE's points are not known yet. One from inside shows a range of reals on a whole-number key.
  const std::size_t known = space.options().method == SweepMethod::tpe ? 1 : space.trials();
  for (std::size_t index = 0; index < known; ++index) {
    points.push_back(space.point_of(index));
  }
  Problems problems;
  check_swept_keys(space.options(), problems, log_);
  problems.throw_if_any();
  // Faults at a range's end come first, and stand for the many inside it.
  for (std::size_t i = 0; i < points.size() && problems.count() < 10; ++i) {
    refuse_other_split(config_for(space.settings_at(points[i]), problems), problems);
  }
  problems.throw_if_any();
  return points;
}

void TrialPlanner::find_shared_columns(const Space& space, const std::vector<Point>& points) {
  // By name and kind, in how many of the tables a column is an input.
  std::map<std::pair<std::string, ColumnKind>, std::size_t> uses;
  std::set<const Table*> tables;
  Problems problems;
  for (const Point& point : points) {
    const auto table = planner_.table_of(config_for(space.settings_at(point), problems));
    for (const Column& column :
         tables.insert(table.get()).second ? table->columns() : std::vector<Column>()) {
      uses[{column.name, column.kind}] += column.is_input() ? 1 : 0;
    }
  }
  std::erase_if(uses, [](const auto& entry) { return entry.second == 0; });
  if (std::erase_if(uses, [&](const auto& entry) { return entry.second < tables.size(); }) > 0 &&
      base_.run.data.split_by.empty() && base_.run.data.format == current_format) {
    std::vector<std::string> names = base_.run.data.target;
    std::ranges::copy(uses | std::views::keys | std::views::keys, std::back_inserter(names));
    base_.run.data.split_by = names;
    set_key(base_.given, "data.split_by", Value::list_of(names), run_stack_rules(), problems);
  }
}

void TrialPlanner::check_repeats_differ(const Space& space, Problems& problems) {
  if (!space.options().varies(Varied::split)) {
    return;
  }
  const Value settings = space.settings_at(space.point_of(0));
  if (base_.run.data.format < current_format) {
    base_.report(problems, "sweep.vary",
                 "this sweep began with an earlier release, whose splits cannot vary; start anew "
                 "in another --out");
  } else if (plan_for(settings, 0).split(0).validation ==
             plan_for(settings, 1).split(0).validation) {
    base_.report(
        problems, "sweep.vary",
        "the split cannot vary, since the validation rows are not drawn at random; remove `split`");
  }
  for (const auto& [metric, bounds] : base_.run.expect) {
    if (bounds.baseline && metric.starts_with("validation_")) {
      base_.report(
          problems, "expect." + metric,
          "the repeats are judged on other rows than a baseline; gate a run of best.yaml instead");
    }
  }
}

void TrialPlanner::validate(const Space& space) {
  Problems problems;
  std::set<std::size_t> fold_counts;
  std::set<Task> tasks;
  std::set<std::int64_t> sample_sizes;
  SpaceWarnings warnings(log_);
  const std::vector<Point> points = validate_settings(space);
  find_shared_columns(space, points);
  for (const Point& point : points) {
    const Plan plan = plan_for(space.settings_at(point), 0, {}, warnings);
    max_memory_ = std::max(max_memory_, plan.first().memory_bytes);
    max_gpu_share_ = std::max(max_gpu_share_, gpu_share_of(plan));
    check_sweep_metric(base_, plan.config.data.task, problems);
    max_epochs_ = std::max(max_epochs_, plan.first().epochs());
    fold_counts.insert(plan.config.train.folds.value_or(0));
    std::ranges::copy(input_files(plan.config), std::inserter(inputs_, inputs_.end()));
    tasks.insert(plan.config.data.task);
    sample_sizes.insert(plan.config.data.max_validation_rows.value_or(INT64_MAX));
  }
  // A short time limit gives a larger network a smaller sample, but all trials must have the same.
  if (sample_sizes.size() > 1) {
    set_key(base_.given, "data.max_validation_rows", *sample_sizes.begin(), run_stack_rules(),
            problems);
  }
  check_repeats_differ(space, problems);
  if (tasks.size() > 1) {
    base_.report(problems, "sweep.parameters",
                 "the target is classes in some trials and numbers in others, whose scores cannot "
                 "be compared; read it the same way in all");
  }
  if (fold_counts.size() > 1) {
    base_.report(problems, "train.folds",
                 "the preset's number of folds follows the columns, which this sweep varies; set "
                 "it, so that all trials are judged on the same rows");
  }
  problems.throw_if_any();
  const std::optional<Halving>& halving = space.options().halving;
  if (halving && halving->min_epochs >= max_epochs_) {
    log_.warn(fmt::format(
        "sweep.halving.min_epochs is {} and the run has {} epochs, so no trial is stopped "
        "early; lower the first, or raise the second",
        halving->min_epochs, max_epochs_));
  }
}

}  // namespace descent
