#include "descent/fit/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/fit/layout.hpp"
#include "descent/fit/sampling.hpp"
#include "descent/formats/json.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/length_checks.hpp"
#include "descent/settings/members.hpp"
#include "descent/settings/preset.hpp"
#include "descent/settings/stored_config.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/warm_start/start_values.hpp"

namespace descent {
namespace {

/// The networks of a fit mostly have the same to say.
class DistinctMessages final : public Log {
 public:
  explicit DistinctMessages(Log& next) : next_(next) {}
  void info(const std::string& message) override { pass_on(&Log::info, message); }
  void warn(const std::string& message) override { pass_on(&Log::warn, message); }

 private:
  void pass_on(void (Log::*say)(const std::string&), const std::string& message) {
    if (said_.insert(message).second) {
      (next_.*say)(message);
    }
  }

  Log& next_;
  std::set<std::string> said_;
};

/// Gives a SettingError the line that wrote its key.
template <class Work>
auto locating_errors(const Config& config, const Work& work) {
  try {
    return work();
  } catch (const SettingError& error) {
    throw error.located_in(config.tree);
  }
}

Value without_encoding_keys(const DataOptions& data) {
  Value options = to_value(data);
  for (const std::string& key : DataOptions::encoding_keys()) {
    options.erase(key);
  }
  return options;
}

/// Names the table that a config reads.
Value table_settings(const RunConfig& config, const Model* kept) {
  Value options = without_encoding_keys(config.data);
  options.erase("validation_seed");
  options.set("read_as", kept != nullptr ? Value::list({to_value(config.model.init_from),
                                                        to_value(config.model.init_skip)})
                                         : Value());
  return options;
}

void check_fit_options(const Config& config, const Table& table, Problems& problems) {
  if (config.run.decision && table.task() != Task::multilabel && table.classes().size() != 2) {
    config.report(problems, "decision",
                  "a threshold is for two classes or for labels; remove this");
  }
  check_against_task(config, table.task(), problems);
}

/// Throws SettingError for an option of the targets that does not fit them, such as an unknown
/// class.
void check_targets(const Outline& outline) {
  const RunConfig& run = outline.config.run;
  const RowSet rows(*outline.table, outline.partition->splits.front().train);
  WeightEncoding::fit(rows, OutputEncoding::fit(rows, run.data, output_form_of(run.loss)).classes,
                      run.data.class_weights);
}

void check_max_steps(const Config& config, const Plan& plan) {
  Problems problems;
  if (const auto& steps = plan.config.train.max_steps;
      steps && steps->size() != 1 &&
      (plan.config.train.refit ? steps->size() < plan.networks.size()
                               : steps->size() != plan.networks.size())) {
    config.report(
        problems, "train.max_steps",
        fmt::format("give one number, or one for each of the {} networks", plan.networks.size()));
  } else if (const std::int64_t longest =
                 std::ranges::max_element(plan.networks, {}, &NetworkJob::total_steps)
                     ->total_steps();
             steps && steps->size() == 1 && steps->front() > longest &&
             config.start == Start::fresh) {
    config.report(problems, "train.max_steps",
                  fmt::format("this only cuts a run short, and this one ends after {} steps; for a "
                              "run of {} steps, write train.steps instead",
                              longest, steps->front()));
  }
  problems.throw_if_any();
}

/// Fits the splits' encoders side by side. The log hears of the first.
Datasets encode_splits(const std::vector<RunConfig>& configs, const Outline& outline,
                       const StopCheck& should_stop, Log& log) {
  Datasets data(configs.size());
  std::vector<MemoryLog> said(configs.size());
  ThreadPool(std::min(data.size(), outline.table->threads()))
      .run(data.size(), [&](std::size_t split) {
        if (should_stop && should_stop()) {
          throw Error("the run was stopped before training began");
        }
        data[split] = std::make_shared<const Dataset>(
            encode_split(configs[split], outline.table, outline.partition,
                         outline.partition->splits[split], outline.initial, said[split]));
      });
  said.front().replay(log);
  return data;
}

}  // namespace

Outline Planner::outline(const Config& config, std::shared_ptr<const Table> table) {
  Outline found{config, std::move(table), initial_for(config), {}};
  found.table = found.table ? found.table : table_of(config);
  Problems problems;
  found.preset = locating_errors(config, [&] {
    return preset_for(config, shape_of(*found.table, config.run.data),
                      found.initial.shape_for(config.run.model));
  });
  found.config = with_preset(config, found.preset, problems);
  problems.throw_if_any();
  keep_stored_defaults(found.config);
  check_initial_networks(found.config, found.initial, problems);
  check_fit_options(found.config, *found.table, problems);
  problems.throw_if_any();
  found.members = members_of(found.config, found.initial, problems);
  for (const Config& member : problems.count() == 0 ? found.members : std::vector<Config>()) {
    check_against_task(member, found.table->task(), problems);
  }
  problems.throw_if_any();
  std::ranges::for_each(found.members, keep_stored_defaults);
  found.partition = partition_of(found);
  return found;
}

Outline outline_run(const Config& config, Log& log) {
  Outline outline = Planner(log).outline(config);
  locating_errors(outline.config, [&] { check_targets(outline); });
  return outline;
}

Plan Planner::plan(const Config& config, Log& log, std::shared_ptr<const Table> table) {
  Plan plan;
  // A missing GPU is named before a large table is read.
  Problems problems;
  open_device(config, problems);
  problems.throw_if_any();

  Outline found = outline(config, std::move(table));
  choose_sample_sizes(found, log);
  plan.config = resolved_for(found.config.run, found.table->task());
  plan.initial = found.initial;
  plan.start = config.start;
  // A split by time never trains on the newest rows without it.
  plan.needs_refit =
      plan.config.train.refit && (plan.config.data.split_kind() == SplitKind::time ||
                                  setting_in(config.given, "train", "refit") != nullptr);
  record_members(plan.config, found.members);
  DistinctMessages distinct(log);
  for (const Config& member : found.members) {
    add_member(plan, member, found, distinct);
  }
  plan.rows = std::make_shared<const Split>(union_of(splits_of(plan.networks_of(0))));
  lay_out(plan);
  if (plan.config.distill) {
    add_students(plan, found);
  }
  warn_of_idle_layers(found.config, plan.first().config.model.architecture,
                      plan.first().data->encoder.shape(), log);
  if (plan.config.train.precision == Precision::bf16 && !kernels::has_fast_bf16()) {
    log.warn("train.precision: bf16 is no faster on this processor, so training uses float32");
  }
  check_max_steps(found.config, plan);
  return plan;
}

void Planner::add_member(Plan& plan, Config member, const Outline& outline, Log& log) {
  std::vector<RunConfig> configs = network_configs(plan.config, member.run, plan.initial);
  const Datasets data = datasets_for(configs, outline);
  if (plan.config.ensemble) {
    drop_unmatched_params(
        plan.config, Network(configs.front().model.architecture, data.front()->encoder.shape()),
        member.run);
  }
  plan.members.push_back({resolved_for(member.run, outline.table->task())});

  MemoryLog said_for_the_first;
  for (std::size_t split = 0; split < configs.size(); ++split) {
    configs[split].recipe.params = member.run.recipe.params;
    member.run = configs[split];
    plan.networks.push_back(
        {make_job(member, data[split], plan.initial, split == 0 ? log : said_for_the_first),
         plan.members.size() - 1, split});
  }
  const NetworkJob& first = plan.networks[plan.networks.size() - configs.size()];
  warn_of_rows_out_of_range(plan.initial.kept_by(first.config.model), *first.data, log);
  const RunLength length{first.schedule_steps, first.steps_per_epoch()};
  warn_of_idle_updates(first.config, length, log);
  if (plan.config.data.format == current_format) {
    Problems problems;
    check_schedule_lengths(member, length, problems);
    problems.throw_if_any();
  }
}

void Planner::add_students(Plan& plan, Outline outline) {
  Problems problems;
  Config student = student_of(outline.config, problems);
  problems.throw_if_any();
  plan.config.distill = student_settings(*plan.config.distill);
  // A student starts afresh, but keeps the directions that its teacher has from an earlier model.
  outline.initial = {};
  student.run.model.monotone = plan.first().data->encoder.monotone();
  const std::vector<RunConfig> configs = network_configs(plan.config, student.run, {});
  const Datasets data = datasets_for(configs, outline);
  MemoryLog said_for_the_teacher;
  for (std::size_t split = 0; split < configs.size(); ++split) {
    student.run = configs[split];
    plan.students.push_back(make_job(student, data[split], outline.initial, said_for_the_teacher));
  }
}

InitialModel Planner::initial_for(const Config& config) {
  const std::lock_guard lock(mutex_);
  const std::string key = config.run.model.init_from.value_or("");
  const auto known = initials_.find(key);
  return known != initials_.end() ? known->second : initials_[key] = InitialModel::load(config);
}

std::shared_ptr<const Table> Planner::table_of(const Config& config) {
  const Model* kept = initial_for(config).kept_by(config.run.model);
  const std::lock_guard lock(mutex_);
  MemoryLog said(tables_.empty() ? &data_log_ : nullptr);
  std::shared_ptr<const Table>& table = tables_[to_json(table_settings(config.run, kept))];
  if (!table) {
    table = std::make_shared<const Table>(load_table_of(config, kept, said));
  }
  return table;
}

std::shared_ptr<const Partition> Planner::partition_of(const Outline& outline) {
  const RunConfig& run = outline.config.run;
  Value settings = dataset_settings(run);
  settings.set("data", table_settings(run, outline.initial.kept_by(run.model)));
  settings.set("validation_seed", to_value(run.data.validation_seed));
  settings.set("start",
               Value::list({to_value(run.model.init_from), to_value(run.model.init_member)}));
  const std::lock_guard lock(mutex_);
  MemoryLog said(partitions_.empty() ? &data_log_ : nullptr);
  std::shared_ptr<const Partition>& partition = partitions_[to_json(settings)];
  if (!partition) {
    partition = std::make_shared<const Partition>(locating_errors(
        outline.config, [&] { return partition_for(run, *outline.table, outline.initial, said); }));
  }
  return partition;
}

Datasets Planner::datasets_for(const std::vector<RunConfig>& networks, const Outline& outline) {
  const RunConfig& first = networks.front();
  Value settings = dataset_settings(first);
  const auto [has_log_link, quantiles] = output_form_of(first.loss);
  settings.set("outputs", Value::list({has_log_link, Value::list_of(quantiles)}));
  settings.set("start", outline.initial.model ? to_value(first.model) : Value());
  const std::lock_guard lock(mutex_);
  MemoryLog said(std::exchange(has_encoded_, true) ? nullptr : &data_log_);
  // In a sweep, a range over a key such as a class weight makes an encoding for every trial.
  if (constexpr std::size_t max_kept = 8; datasets_.size() > max_kept) {
    std::erase_if(datasets_, [](const auto& entry) {
      return entry.second.empty() || entry.second.front().use_count() == 1;
    });
  }
  Datasets& data = datasets_[to_json(settings)];
  if (data.empty()) {
    data = locating_errors(outline.config,
                           [&] { return encode_splits(networks, outline, should_stop_, said); });
  }
  return data;
}

Plan plan_run(const Config& config, Log& log, StopCheck should_stop) {
  return Planner(log, std::move(should_stop)).plan(config, log);
}

}  // namespace descent
