#include "descent/train/planner.hpp"

#include <utility>

#include "descent/formats/json.hpp"
#include "descent/train/read_config.hpp"

namespace descent {

Plan Planner::plan(const Config& config, Log& log) {
  const std::shared_ptr<const Table> table = table_for(config);
  const Config fitted = fit_preset(config, *table);
  return make_plan(fitted, dataset_for(fitted, table), log);
}

std::shared_ptr<const Table> Planner::table_for(const Config& config) {
  Value options = to_value(config.run.data);
  for (const std::string& key : DataOptions::encoding_keys()) {
    options.erase(key);
  }
  const std::lock_guard lock(mutex_);
  MemoryLog said(tables_.empty() ? &data_log_ : nullptr);
  std::shared_ptr<const Table>& table = tables_[to_json(options)];
  if (!table) {
    table = load_table_of(config, said);
  }
  return table;
}

std::shared_ptr<const Dataset> Planner::dataset_for(const Config& config,
                                                    const std::shared_ptr<const Table>& table) {
  const std::lock_guard lock(mutex_);
  MemoryLog said(std::exchange(has_encoded_, true) ? nullptr : &data_log_);
  // In a sweep, a range over a key such as a class weight makes an encoding for every trial.
  if (constexpr std::size_t max_kept = 8; datasets_.size() > max_kept) {
    std::erase_if(datasets_, [](const auto& entry) { return entry.second.use_count() <= 1; });
  }
  std::shared_ptr<const Dataset>& dataset = datasets_[to_json(dataset_settings(config.run))];
  if (!dataset) {
    dataset = make_dataset(config, table, said);
  }
  return dataset;
}

Plan plan_run(const Config& config, Log& log) { return Planner(log).plan(config, log); }

}  // namespace descent
