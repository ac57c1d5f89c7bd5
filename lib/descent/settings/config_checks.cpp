#include "descent/settings/config_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/table/infer/request.hpp"
#include "descent/table/sources.hpp"

namespace descent {
namespace {

bool is_among(std::string_view name, const std::vector<std::string>& names) {
  return std::ranges::find(names, name) != names.end();
}

void check_metric(const Config& config, const std::string& key, const std::string& metric,
                  const std::vector<std::string>& known, Problems& problems) {
  const DataOptions& data = config.run.data;
  if (!is_among(metric, known) && metric == "validation_calibrated_loss") {
    config.report(problems, key,
                  "only the early stopping of a classification takes this; use validation_loss");
  } else if (!is_among(metric, known)) {
    config.report(problems, key,
                  fmt::format("{} is no metric that can be used here; {}", quote(metric),
                              suggest(metric, known)));
  } else if (metric.starts_with("validation_") && data.validation.empty() &&
             !config.run.train.folds) {
    config.report(problems, key,
                  "there are no validation rows; set data.validation, or use train_loss");
  } else if (metric.starts_with("test_") && data.test.empty()) {
    config.report(problems, key, "there are no test rows; set data.test");
  }
}

void check_held_out_uses(const Config& config, Task task, Problems& problems) {
  const RunConfig& run = config.run;
  const auto require_rows = [&](bool uses_them, const std::string& key, std::string_view use,
                                std::string_view remedy) {
    if (uses_them && run.data.validation.empty() && !run.train.folds) {
      config.report(problems, key,
                    fmt::format("there are no validation rows to {}; set data.validation, or {}",
                                use, remedy));
    }
  };
  require_rows(run.train.refit, "train.refit", "choose the epochs", "remove this");
  // Class weights are undone without rows.
  require_rows(run.calibration != Calibration::none && run.data.class_weights.empty(),
               "calibration", "fit it on", "remove this");
  require_rows(run.chooses_threshold(), "decision", "choose a threshold on", "give a `threshold`");
  require_rows(run.ensemble && run.ensemble->members.size() > 1 &&
                   run.ensemble->selection == Selection::greedy,
               "ensemble.selection", "weigh the members", "make this `mean`");
  if (run.calibration != Calibration::none && task == Task::regression) {
    config.report(problems, "calibration", "a regression has no probabilities; remove this");
  }
}

void check_metrics(const Config& config, Task task, Problems& problems) {
  std::vector<std::string> known = epoch_metric_names(task, config.run.loss);
  if (const std::optional<EarlyStopping>& stopping = config.run.train.early_stopping) {
    std::vector<std::string> monitored = known;
    if (task == Task::classification || task == Task::automatic) {
      monitored.emplace_back("validation_calibrated_loss");
    }
    check_metric(config, "train.early_stopping.metric", stopping->metric, monitored, problems);
  }
  check_sweep_metric(config, task, problems);
  check_held_out_uses(config, task, problems);
  for (const std::string& metric : metric_names(task, config.run.loss.form())) {
    known.push_back("test_" + metric);
  }
  for (const auto& [metric, bounds] : config.run.expect) {
    check_metric(config, "expect." + metric, metric, known, problems);
  }
}

}  // namespace

void check_sweep_metric(const Config& config, Task task, Problems& problems) {
  const std::optional<SweepOptions>& sweep = config.run.sweep;
  if (sweep && sweep->metric.starts_with("test_")) {
    config.report(problems, "sweep.metric",
                  "choosing by the test rows would spoil their score; use a validation metric");
  } else if (sweep) {
    check_metric(config, "sweep.metric", sweep->metric, epoch_metric_names(task, config.run.loss),
                 problems);
  }
}

void check_files_exist(const Config& config, Problems& problems) {
  find_sources(config.run.data, config.tree, problems);
  const std::filesystem::path start = model_path(config.run.model.init_from.value_or(""));
  const bool is_needed = !start.empty() && config.start == Start::fresh;
  if (std::error_code ignored; is_needed && !std::filesystem::exists(start, ignored)) {
    config.report(problems, "model.init_from", no_such_file(start));
  }
}

void check_column_names(const DataOptions& options, const Value& config, Problems& problems) {
  Problems known;
  const DataSources sources = find_sources(options, config, known);
  if (sources.train.empty() || !std::filesystem::is_regular_file(sources.train.front().path)) {
    return;
  }
  try {
    MemoryLog unheard;
    const TableFile first(sources.train.front(),
                          {options.read, expected_of_first(options), unheard}, Passes::one);
    with_file_names(options, first, config, problems);
  } catch (const EmptyFileError&) {
    // Another file may have the names.
    return;
  } catch (const InputError& error) {
    problems.add({}, {}, error.what());
  }
}

Network stand_in_network(const Architecture& architecture, std::size_t numbers) {
  constexpr std::size_t many = std::numeric_limits<std::int32_t>::max();
  return {architecture, {.numbers = numbers, .categories = {many}, .targets = 1, .outputs = 1}};
}

void check_against_network(const Config& config, const Network& network, Problems& problems) {
  const std::vector<std::string> names = network.parameter_names();
  report_unmatched(config.run.recipe, names, config.tree, problems);
  for (const std::string& glob : config.run.model.init_skip) {
    if (std::ranges::none_of(names, [&](const auto& name) { return glob_matches(glob, name); })) {
      config.report(problems, "model.init_skip",
                    fmt::format("{} matches no parameter; {}", quote(glob), suggest(glob, names)));
    }
  }
  const auto is_frozen = [&](const auto& name) {
    return resolve(config.run.recipe, name).frozen.value;
  };
  if (std::ranges::all_of(names, is_frozen)) {
    config.report(problems, "params", "every parameter is frozen, so there is nothing to train");
  }
}

void check_against_task(const Config& config, Task task, Problems& problems) {
  check_metrics(config, task, problems);
  const Task own = config.run.loss.form().task;
  if (task != Task::automatic && own != Task::automatic && own != task) {
    config.report(problems, "loss",
                  fmt::format("{} does not fit {}; choose from {}, or set data.task",
                              config.run.loss.type(), name_of(task), join(losses_for(task))));
  }
}

void check_batch_norm(const Config& config, std::size_t batch_rows, Problems& problems) {
  const auto workers = static_cast<std::size_t>(config.run.train.workers);
  if (const std::string fault = batch_norm_fault(config.run, batch_rows, workers); !fault.empty()) {
    config.report(problems, "train.batch_size", fault);
  }
}

std::string batch_norm_fault(const RunConfig& config, std::size_t batch_rows,
                             std::size_t replicas) {
  if (!config.model.architecture.any_layer_has(&LayerOptions::batch_norm) ||
      batch_rows >= 2 * replicas) {
    return {};
  }
  return fmt::format(
      "batch_norm needs two rows or more for each worker and rank, and a batch has {} for {}; "
      "use larger batches, fewer workers, or layer_norm",
      batch_rows, replicas);
}

void warn_of_idle_layers(const Config& config, const Architecture& model, const RowShape& rows,
                         Log& log) {
  const auto warn_if = [&](bool is_idle, std::string_view key, std::string_view lack) {
    if (is_idle && setting_in(config.given, "model", key) != nullptr) {
      log.warn(fmt::format("model.{} has no effect without {}", key, lack));
    }
  };
  const bool is_linear = model.hidden.empty();
  warn_if(is_linear && model.dropout > 0, "dropout", "hidden layers");
  warn_if(is_linear && model.layer_norm, "layer_norm", "hidden layers");
  warn_if(is_linear && model.batch_norm, "batch_norm", "hidden layers");
  warn_if(is_linear && model.learned_slope, "learned_slope", "hidden layers");
  warn_if(model.residual && !model.any_layer_has(&LayerOptions::residual), "residual",
          "two hidden layers of one width in a row");
  warn_if(rows.numbers == 0 && model.number_embedding.type() != "none", "number_embedding",
          "numeric inputs");
  const auto is_embedded = [&](std::size_t codes) { return model.embeds(codes); };
  const bool is_all_one_hot =
      rows.numbers == 0 && std::ranges::none_of(rows.categories, is_embedded);
  warn_if(is_all_one_hot && model.input_scale, "input_scale", "numeric or embedded inputs");
  warn_if(is_all_one_hot && is_linear && model.heads > 1, "heads",
          "hidden layers, or numeric or embedded inputs");
  warn_if(rows.categories.empty() && model.category_embedding, "category_embedding",
          "categorical inputs");
}

void warn_of_idle_updates(const RunConfig& config, RunLength run, Log& log) {
  const Value rule = to_value(config.recipe.optimizer);
  if (const Value* nesterov = rule.find("nesterov");
      nesterov != nullptr && nesterov->boolean() && config.recipe.optimizer.momentum() == 0) {
    log.warn("optimizer.nesterov has no effect without a momentum");
  }
  const Recipe& recipe = config.recipe;
  const std::string_view type = recipe.optimizer.type();
  if (type == "prodigy" && recipe.optimizer.learning_rate() < 0.1) {
    log.warn("optimizer.learning_rate multiplies the rate that prodigy finds; set it to 1");
  }
  if (type == "schedule_free_adamw" && recipe.averaging) {
    log.warn("averaging has no effect under schedule_free_adamw, which keeps its own average");
  }
  if (type == "ftrl" && config.model.init_from) {
    log.warn("ftrl solves for its weights anew, and so all but forgets those of model.init_from");
  }
  if (const std::int64_t warmup = config.recipe.schedule.timing().warmup_steps.steps_in(run);
      warmup > run.steps) {
    log.warn(fmt::format("schedule.warmup_steps is {}, but the run has only {} steps", warmup,
                         run.steps));
  }
}

std::vector<std::string> epoch_metric_names(Task task, const Loss& loss) {
  std::vector<std::string> names{"train_loss"};
  for (const std::string& metric : metric_names(task, loss.form())) {
    names.push_back("validation_" + metric);
  }
  return names;
}

}  // namespace descent
