#include "descent/fit/planner.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "descent/formats/json.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/members.hpp"
#include "descent/settings/preset.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/train/devices.hpp"

namespace descent {

namespace {

/// The members of an ensemble mostly have the same to say.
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

}  // namespace

Plan Planner::plan(const Config& config, Log& log, std::shared_ptr<const Table> table) {
  const auto began = std::chrono::steady_clock::now();
  // A missing GPU is named before a large table is read.
  Problems problems;
  open_device(config, problems);
  problems.throw_if_any();
  const InitialModel initial = initial_for(config);
  table = table ? table : table_for(config, initial.kept_by(config.run.model));
  const Config fitted = fit_preset(config, *table, initial);
  check_initial_members(fitted, initial, problems);
  problems.throw_if_any();
  Plan plan = fitted.run.ensemble
                  ? plan_ensemble(fitted, table, initial, log)
                  : make_plan(fitted, datasets_for(fitted, table, initial), initial, log);
  if (const auto& steps = plan.config.train.max_steps;
      steps && steps->size() != 1 && steps->size() != plan.networks.size()) {
    fitted.report(
        problems, "train.max_steps",
        fmt::format("give one number, or one for each of the {} networks", plan.networks.size()));
  }
  problems.throw_if_any();
  plan.began = began;
  return plan;
}

Plan Planner::plan_ensemble(Config config, const std::shared_ptr<const Table>& table,
                            const InitialModel& initial, Log& log) {
  Problems problems;
  std::vector<Config> members = listed_members(config, problems);
  check_against_task(config, table->task(), problems);
  problems.throw_if_any();
  const RunConfig whole = resolved_for(config.run, table->task());
  std::vector<Plan> plans;
  DistinctMessages distinct(log);
  for (Config& member : members) {
    config.run.ensemble->members[plans.size()] =
        item_for_member(whole, resolved_for(member.run, table->task()), plans.size());
    const Datasets data = datasets_for(member, table, initial);
    drop_unmatched_params(
        whole, Network(member.run.model.architecture, data.front()->encoder.shape()), member.run);
    plans.push_back(make_plan(member, data, initial, distinct));
  }
  return join_plans(config.run, std::move(plans));
}

InitialModel Planner::initial_for(const Config& config) {
  const std::lock_guard lock(mutex_);
  const std::string key = config.run.model.init_from.value_or("");
  const auto known = initials_.find(key);
  return known != initials_.end() ? known->second : initials_[key] = InitialModel::load(config);
}

std::shared_ptr<const Table> Planner::table_for(const Config& config, const Model* kept) {
  Value options = to_value(config.run.data);
  for (const std::string& key : DataOptions::encoding_keys()) {
    options.erase(key);
  }
  options.set("read_as", kept != nullptr ? Value::list({to_value(config.run.model.init_from),
                                                        to_value(config.run.model.init_skip)})
                                         : Value());
  const std::lock_guard lock(mutex_);
  MemoryLog said(tables_.empty() ? &data_log_ : nullptr);
  std::shared_ptr<const Table>& table = tables_[to_json(options)];
  if (!table) {
    table = std::make_shared<const Table>(load_table_of(config, kept, said));
  }
  return table;
}

Datasets Planner::datasets_for(const Config& config, const std::shared_ptr<const Table>& table,
                               const InitialModel& initial) {
  Value settings = dataset_settings(config.run);
  const auto [has_log_link, quantiles] = output_form_of(config.run.loss);
  settings.set("outputs", Value::list({has_log_link, Value::list_of(quantiles)}));
  settings.set("model", initial.model ? to_value(config.run.model) : Value());
  const std::lock_guard lock(mutex_);
  MemoryLog said(std::exchange(has_encoded_, true) ? nullptr : &data_log_);
  // In a sweep, a range over a key such as a class weight makes an encoding for every trial.
  if (constexpr std::size_t max_kept = 8; datasets_.size() > max_kept) {
    std::erase_if(datasets_, [](const auto& entry) {
      return entry.second.empty() || entry.second.front().use_count() == 1;
    });
  }
  Datasets& data = datasets_[to_json(settings)];
  try {
    if (data.empty()) {
      data = encode_for_networks(config.run, table, make_splits(config, *table), initial, said);
    }
  } catch (const SettingError& error) {
    throw error.located_in(config.tree);
  }
  return data;
}

Plan plan_run(const Config& config, Log& log) { return Planner(log).plan(config, log); }

}  // namespace descent
