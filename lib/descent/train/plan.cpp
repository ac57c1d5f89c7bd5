#include "descent/train/plan.hpp"

#include <algorithm>
#include <ranges>

#include "descent/core/error.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/train/config_checks.hpp"
#include "descent/train/memory.hpp"
#include "descent/train/start_values.hpp"
#include "descent/train/validation_check.hpp"

namespace descent {
namespace {

void try_start_values(Plan& plan, const Config& config, const Network& network, Log& log) {
  try {
    Problems problems;
    plan.start_values = load_start_values(config, network, plan.data->encoder, problems, log);
    problems.throw_if_any();
  } catch (const InputError& error) {
    plan.start_fault = error.what();
  }
}

Plan plan_one_run(const Config& config, std::shared_ptr<const Dataset> data, Log& log) {
  const Task task = data->encoder.task();
  const Network network(config.run.model.architecture, data->encoder.shape());
  Plan plan{.config = config.run, .data = std::move(data), .start_values = {}};
  plan.config.sweep.reset();
  plan.config.data.task = task;
  plan.config.loss = resolve_loss(config.run.loss, task);
  plan.weight_count = network.parameter_count();
  plan.memory_bytes = memory_needed(plan.config, network, plan.data->split.train.size());

  Problems problems;
  check_against_network(config, network, problems);
  check_against_task(config, task, problems);
  check_validation_rows(config, *plan.data, problems);
  report_misfits(config.run.recipe, network.parameters(), config.tree, problems);
  check_memory(config, network, plan.memory_bytes, problems);
  if (config.begun == Begun::yes) {
    try_start_values(plan, config, network, log);
  } else {
    plan.start_values = load_start_values(config, network, plan.data->encoder, problems, log);
  }
  problems.throw_if_any();
  plan.schedule_steps = plan.total_steps();
  warn_of_idle_layers(config, plan.data->encoder.shape(), log);
  warn_of_idle_updates(plan.config, plan.total_steps(), log);
  return plan;
}

Plan plan_folds(const Config& config, std::shared_ptr<const Dataset> data, Log& log) {
  std::vector<Plan> folds;
  Config own = config;
  MemoryLog much_the_same;
  for (const std::shared_ptr<const Dataset>& rows : data->folds) {
    own.run.train.fold = std::ssize(folds) + 1;
    folds.push_back(plan_one_run(own, rows, folds.empty() ? log : much_the_same));
    // The thresholds are meant for the ensemble.
    folds.back().config.expect.clear();
  }
  Plan plan = folds.front();
  plan.config.train.fold.reset();
  plan.config.expect = config.run.expect;
  plan.data = std::move(data);
  plan.folds = std::move(folds);
  return plan;
}

}  // namespace

std::size_t Plan::rows_per_step() const {
  const auto asked = static_cast<std::size_t>(config.train.batch_size * config.train.accumulate);
  return std::min(asked, data->split.train.size());
}

std::int64_t Plan::steps_per_epoch() const {
  if (!folds.empty()) {
    return std::ranges::max(folds | std::views::transform(&Plan::steps_per_epoch));
  }
  return static_cast<std::int64_t>((data->split.train.size() - 1) / rows_per_step() + 1);
}

std::vector<std::filesystem::path> Plan::input_files() const {
  std::vector<std::filesystem::path> files = config.data.train;
  for (const Holdout* holdout : {&config.data.validation, &config.data.test}) {
    files.insert(files.end(), holdout->files.begin(), holdout->files.end());
  }
  if (config.model.init_from) {
    files.push_back(model_path(*config.model.init_from));
  }
  return files;
}

std::string Plan::monitored_metric() const {
  if (config.train.early_stopping) {
    return config.train.early_stopping->metric;
  }
  return data->split.validation.empty() ? "" : "validation_loss";
}

void Plan::set_schedule_epochs(std::int64_t epochs) {
  for (Plan& fold : folds) {
    fold.set_schedule_epochs(epochs);
  }
  schedule_steps = steps_per_epoch() * epochs;
  if (folds.empty()) {
    config.recipe.default_length(schedule_steps);
    config.train.schedule_epochs.reset();
  } else {
    // The folds' epochs can differ in their steps, so no one number of steps stands for all.
    config.train.schedule_epochs = epochs;
  }
}

Plan make_plan(const Config& config, std::shared_ptr<const Dataset> data, Log& log) {
  Plan plan = data->folds.empty() ? plan_one_run(config, std::move(data), log)
                                  : plan_folds(config, std::move(data), log);
  if (const std::optional<std::int64_t> epochs = config.run.train.schedule_epochs) {
    plan.set_schedule_epochs(*epochs);
  }
  return plan;
}

}  // namespace descent
