#include "descent/train/plan.hpp"

#include <fmt/core.h>

#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/data/load.hpp"
#include "descent/data/setting_error.hpp"
#include "descent/model/inference.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/train/config_checks.hpp"
#include "descent/train/start_values.hpp"

namespace descent {
namespace {

/// How many tensors of a weight's size a run holds.
double copies_of(const std::string& weight, const RunConfig& config) {
  constexpr double value_and_best = 2;
  const ResolvedSpec spec = resolve(config.recipe, weight);
  if (spec.frozen.value) {
    return value_and_best;
  }
  const auto is_full_size = [](const SlotSpec& slot) { return !slot.shape; };
  const auto slots = std::ranges::count_if(spec.optimizer.value.slots(), is_full_size);
  const bool edits_gradient = !spec.regularizer.value.is_none() || !spec.constraint.value.empty();
  const int extras = (edits_gradient ? 1 : 0) + (config.recipe.lookahead ? 1 : 0) +
                     (config.recipe.averaging ? 1 : 0);
  // Several workers have one each, and their mean.
  const auto gradients =
      static_cast<double>(config.train.workers + (config.train.workers > 1 ? 1 : 0));
  return value_and_best + gradients + static_cast<double>(slots + extras);
}

double memory_needed(const Plan& plan, const Network& network) {
  double floats = 0;
  for (const nn::Weight& weight : network.weights()) {
    floats += weight.size() * copies_of(weight.name, plan.config);
  }
  const auto batch = static_cast<std::size_t>(plan.config.train.batch_size);
  const std::size_t rows = std::min(batch, plan.data->split.train.size()) + Inference::most_rows;
  return floats * sizeof(float) + static_cast<double>(rows) * network.bytes_per_row();
}

}  // namespace

std::shared_ptr<const Dataset> make_dataset(const Config& config,
                                            std::shared_ptr<const Table> table, Log& log) {
  const DataOptions& options = config.run.data;
  try {
    Split split = split_rows(*table, options);
    Encoder encoder = Encoder::fit(*table, split.train, options, log);
    return std::make_shared<const Dataset>(
        Dataset{std::move(table), std::move(split), std::move(encoder)});
  } catch (const SettingError& error) {
    throw error.located_in(config.tree);
  }
}

std::shared_ptr<const Dataset> load_dataset(const Config& config, Log& log) {
  return make_dataset(
      config, std::make_shared<const Table>(load_table(config.run.data, config.tree, log)), log);
}

std::size_t Plan::rows_per_step() const {
  const auto asked = static_cast<std::size_t>(config.train.batch_size * config.train.accumulate);
  return std::min(asked, data->split.train.size());
}

std::int64_t Plan::steps_per_epoch() const {
  return static_cast<std::int64_t>((data->split.train.size() - 1) / rows_per_step() + 1);
}

std::vector<std::filesystem::path> Plan::input_files() const {
  std::vector<std::filesystem::path> files = config.data.train;
  for (const Holdout* holdout : {&config.data.validation, &config.data.test}) {
    files.insert(files.end(), holdout->files.begin(), holdout->files.end());
  }
  if (config.model.init_from) {
    files.push_back(*config.model.init_from);
  }
  return files;
}

std::string Plan::monitored_metric() const {
  if (config.train.early_stopping) {
    return config.train.early_stopping->metric;
  }
  return data->split.validation.empty() ? "" : "validation_loss";
}

Plan make_plan(const Config& config, std::shared_ptr<const Dataset> data, Log& log) {
  const Task task = data->encoder.task();
  const Network network(config.run.model.architecture, data->encoder.shape());
  Plan plan{.config = config.run, .data = std::move(data), .start_values = {}};
  plan.config.sweep.reset();
  plan.config.data.task = task;
  plan.config.loss = resolve_loss(config.run.loss, task);
  plan.weight_count = network.weight_count();
  plan.memory_bytes = memory_needed(plan, network);

  Problems problems;
  check_against_network(config, network, problems);
  check_against_task(config, task, problems);
  report_misfits(config.run.recipe, network.weight_shapes(), config.tree, problems);
  if (const double usable = usable_memory(); plan.memory_bytes > usable) {
    config.report(
        problems, "model.hidden",
        fmt::format("training {} parameters takes about {} of memory, and this machine has "
                    "{}; use narrower layers or a smaller train.batch_size",
                    format_count(plan.weight_count), format_bytes(plan.memory_bytes),
                    format_bytes(usable)));
  }
  plan.start_values = load_start_values(config, network, plan.data->encoder, problems, log);
  problems.throw_if_any();
  plan.schedule_steps = plan.total_steps();
  warn_of_idle_settings(plan.config, plan.total_steps(), log);
  return plan;
}

}  // namespace descent
