#include "descent/fit/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "descent/fit/layout.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/members.hpp"
#include "descent/settings/preset.hpp"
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
  options.set("read_as", kept != nullptr ? Value::list({to_value(config.model.init_from),
                                                        to_value(config.model.init_skip)})
                                         : Value());
  return options;
}

void check_fit_options(const Config& config, const Table& table, Problems& problems) {
  if (config.run.decision && table.task() != Task::multilabel &&
      table.targets().front()->categories.size() != 2) {
    config.report(problems, "decision",
                  "a threshold is for two classes or for labels; remove this");
  }
  check_against_task(config, table.task(), problems);
}

void check_max_steps(const Config& config, const Plan& plan) {
  Problems problems;
  if (const auto& steps = plan.config.train.max_steps;
      steps && steps->size() != 1 && steps->size() != plan.networks.size()) {
    config.report(
        problems, "train.max_steps",
        fmt::format("give one number, or one for each of the {} networks", plan.networks.size()));
  }
  problems.throw_if_any();
}

}  // namespace

Outline Planner::outline(const Config& config, std::shared_ptr<const Table> table) {
  Outline found{config, std::move(table), initial_for(config), {}, {}};
  const Model* kept = found.initial.kept_by(config.run.model);
  found.table = found.table ? found.table : table_for(config, kept);
  Problems problems;
  found.preset = locating_errors(config, [&] {
    return preset_for(config, shape_of(*found.table, config.run.data),
                      found.initial.shape_for(config.run.model));
  });
  found.config = with_preset(config, found.preset, problems);
  problems.throw_if_any();
  check_initial_networks(found.config, found.initial, problems);
  check_fit_options(found.config, *found.table, problems);
  problems.throw_if_any();
  found.splits = splits_for(found);
  return found;
}

Plan Planner::plan(const Config& config, Log& log, std::shared_ptr<const Table> table) {
  Plan plan;
  // A missing GPU is named before a large table is read.
  Problems problems;
  open_device(config, problems);
  problems.throw_if_any();

  const Outline found = outline(config, std::move(table));
  plan.config = resolved_for(found.config.run, found.table->task());
  plan.initial = found.initial;
  plan.rows = std::make_shared<const Split>(union_of(*found.splits));
  std::vector<Config> members = members_of(found.config, found.initial, problems);
  problems.throw_if_any();
  record_members(plan.config, members);
  DistinctMessages distinct(log);
  for (Config& member : members) {
    add_member(plan, std::move(member), found, distinct);
  }
  lay_out(plan);
  warn_of_idle_layers(found.config, plan.first().config.model.architecture,
                      plan.first().data->encoder.shape(), log);
  check_max_steps(found.config, plan);
  return plan;
}

void Planner::add_member(Plan& plan, Config member, const Outline& outline, Log& log) {
  std::vector<RunConfig> configs = network_configs(member.run, plan.initial);
  const Datasets data = datasets_for(configs, outline);
  Problems problems;
  check_against_task(member, outline.table->task(), problems);
  problems.throw_if_any();
  drop_unmatched_params(plan.config,
                        Network(configs.front().model.architecture, data.front()->encoder.shape()),
                        member.run);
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
  warn_of_idle_updates(first.config, first.total_steps(), log);
}

InitialModel Planner::initial_for(const Config& config) {
  const std::lock_guard lock(mutex_);
  const std::string key = config.run.model.init_from.value_or("");
  const auto known = initials_.find(key);
  return known != initials_.end() ? known->second : initials_[key] = InitialModel::load(config);
}

std::shared_ptr<const Table> Planner::table_for(const Config& config, const Model* kept) {
  const std::lock_guard lock(mutex_);
  MemoryLog said(tables_.empty() ? &data_log_ : nullptr);
  std::shared_ptr<const Table>& table = tables_[to_json(table_settings(config.run, kept))];
  if (!table) {
    table = std::make_shared<const Table>(load_table_of(config, kept, said));
  }
  return table;
}

std::shared_ptr<const std::vector<Split>> Planner::splits_for(const Outline& outline) {
  const RunConfig& run = outline.config.run;
  Value settings = dataset_settings(run);
  settings.set("data", table_settings(run, outline.initial.kept_by(run.model)));
  const std::lock_guard lock(mutex_);
  auto& splits = splits_[to_json(settings)];
  if (!splits) {
    splits = std::make_shared<const std::vector<Split>>(
        locating_errors(outline.config, [&] { return make_splits(run, *outline.table); }));
  }
  return splits;
}

Datasets Planner::datasets_for(const std::vector<RunConfig>& networks, const Outline& outline) {
  const RunConfig& first = networks.front();
  Value settings = dataset_settings(first);
  const auto [has_log_link, quantiles] = output_form_of(first.loss);
  settings.set("outputs", Value::list({has_log_link, Value::list_of(quantiles)}));
  settings.set("model", outline.initial.model ? to_value(first.model) : Value());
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
    data = locating_errors(outline.config, [&] {
      return encode_splits(networks, outline.table, *outline.splits, outline.initial, said);
    });
  }
  return data;
}

Plan plan_run(const Config& config, Log& log) { return Planner(log).plan(config, log); }

}  // namespace descent
