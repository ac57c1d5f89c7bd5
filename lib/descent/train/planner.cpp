#include "descent/train/planner.hpp"

#include <utility>

#include "descent/formats/json.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/train/preset.hpp"

namespace descent {

Plan Planner::plan(const Config& config, Log& log, std::shared_ptr<const Table> table) {
  const InitialModel initial = initial_for(config);
  table = table ? table : table_for(config, initial.kept_by(config.run.model));
  const Config fitted = fit_preset(config, *table, initial);
  Problems problems;
  check_initial_members(fitted, initial, problems);
  problems.throw_if_any();
  return make_plan(fitted, datasets_for(fitted, table, initial), initial, log);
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
      data = encode_for_members(config.run, table, make_splits(config, *table), initial, said);
    }
  } catch (const SettingError& error) {
    throw error.located_in(config.tree);
  }
  return data;
}

Plan plan_run(const Config& config, Log& log) { return Planner(log).plan(config, log); }

}  // namespace descent
