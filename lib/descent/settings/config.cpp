#include "descent/settings/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/model/task_losses.hpp"

namespace descent {

void Codec<CountOrWord>::read(const Value& value, CountOrWord& target, const Place& place) {
  if (is_word(value, target.word)) {
    target.count.reset();
  } else if (value.is_number()) {
    Codec<std::int64_t>::read(value, target.count.emplace(1), place);
  } else {
    place.report(value, fmt::format("expected `{}` or a whole number, got {}", target.word,
                                    value.describe()));
  }
}

Value Codec<CountOrWord>::write(const CountOrWord& source) {
  return source.count ? Value(*source.count) : Value(std::string(source.word));
}

Value Codec<CountOrWord>::schema(const CountOrWord& fallback) {
  return any_of(
      {Value::map({{"const", std::string(fallback.word)}}), Codec<std::int64_t>::schema(0)});
}

void ModelOptions::declare(Options& options) {
  architecture.declare(options);
  options
      .add("monotone", monotone,
           "For a numeric column, whether the prediction is `increasing` or `decreasing` in it.")
      .sparse();
  options.add("init_from", init_from,
              "A run folder or a safetensors file to take the first weights from, by name.");
  options.add(
      "init_skip", init_skip,
      "Globs of parameters that start afresh instead, such as \"output.*\" for a new head.");
  options
      .add("init_member", init_member,
           "Start from only this network of a saved ensemble, counted from 1.")
      .at_least(1)
      .sparse();
  options.add(
      "fresh_encoders", fresh_encoders,
      "Fit scaling and categories on the new data, instead of keeping those of `init_from`.");
  options.check("init_member", [this] { return !init_member || init_from; }, "needs `init_from`");
  options.check(
      "init_skip", [this] { return init_skip.empty() || init_from; }, "needs `init_from`");
}

bool ModelOptions::skips(const std::string& parameter) const {
  return std::ranges::any_of(
      init_skip, [&](const std::string& glob) { return glob_matches(glob, parameter); });
}

void EarlyStopping::declare(Options& options) {
  options.add("metric", metric,
              "The column of metrics.csv that picks the best epoch, or for classes "
              "`validation_calibrated_loss`.");
  options.add("patience", patience, "Stop after this many epochs without improvement.").at_least(1);
  options.add("min_delta", min_delta,
              "An improvement smaller than this does not reset the patience. It is an amount, or a "
              "share of the metric such as `0.5%`.");
  options
      .add("start_from_epoch", start_from_epoch,
           "No earlier epoch is picked, unless the run ends before it.")
      .at_least(1);
}

std::vector<std::string> choice_names(DeviceKind) { return {"cpu", "cuda"}; }

std::vector<std::string> choice_names(Precision) { return {"float32", "bf16"}; }

namespace {

void declare_hardware(TrainOptions& train, Options& options) {
  options
      .add("threads", train.threads,
           "Threads for each worker. Every count gives the same results, bit for bit.")
      .at_least(1)
      .at_most(1024);
  options
      .add("workers", train.workers,
           "Replicas that share each batch; their gradients are averaged.")
      .at_least(1)
      .at_most(1024);
  options.add("device", train.device, "Where the networks are trained; `cuda` is an NVIDIA GPU.");
  options.add("precision", train.precision,
              "With `bf16`, training rounds the factors of its matrix products to bfloat16, on "
              "processors where that is faster. Weights, sums and predictions stay float32.");
  options.check(
      "workers", [&train] { return train.workers == 1 || train.device == DeviceKind::cpu; },
      "a GPU takes each batch whole; remove this, or set device: cpu");
  options.check(
      "precision",
      [&train] { return train.precision == Precision::float32 || train.device == DeviceKind::cpu; },
      "a GPU trains only in float32; remove this, or set device: cpu");
}

}  // namespace

void TrainOptions::declare(Options& options) {
  options.add("epochs", epochs, "Passes over the training rows.").at_least(1).at_most(1e9).sparse();
  options.add("steps", steps, "The run's length in updates, in place of `epochs`.")
      .at_least(1)
      .at_most(1e15)
      .sparse();
  options
      .add("batch_size", batch_size,
           "Rows per batch; a short last batch is kept. With `lbfgs` the default is `all`.")
      .at_least(1)
      .at_most(4e9);
  options.add("accumulate", accumulate, "Batches per update.").at_least(1).at_most(1e9);
  options.add("shuffle", shuffle, "Take the rows in a new order in each epoch.");
  declare_hardware(*this, options);
  options.add("early_stopping", early_stopping, "Stop once a metric no longer improves.");
  options
      .add("folds", folds,
           "Cross-validation in place of `data.validation`; the model is the folds' ensemble.")
      .at_least(0)
      .at_most(1000);
  options.add("fold", fold, "Train only this one of the folds.").at_least(1).sparse();
  options
      .add("schedule_epochs", schedule_epochs,
           "The run length that schedules assume, if it should differ from the actual length.")
      .at_least(1)
      .at_most(1e9)
      .sparse();
  options.add("refit", refit, "Once validation has chosen the epochs, train again on all rows.");
  options
      .add("time_limit", time_limit,
           "The most seconds from start to exit. Training is cut short to meet the limit.")
      .above(0);
  options
      .add("max_steps", max_steps,
           "Stops training after this many updates: one number, or one for each network. A run "
           "with a time limit saves here where it stopped.")
      .at_least(0)
      .usually_one()
      .sparse();
  options.check("epochs", [this] { return epochs || steps; }, "give a number, or `steps`");
  options.check("folds", [this] { return folds != 1; }, "must be at least 2, or `none`");
  options.check(
      "fold", [this] { return fold.value_or(0) <= folds.value_or(0); },
      "must be a number from 1 to `folds`");
}

std::vector<std::string> choice_names(Selection) { return {"greedy", "mean"}; }
std::vector<std::string> choice_names(Calibration) { return {"none", "temperature"}; }

void EnsembleOptions::declare(Options& options) {
  options
      .add("members", members,
           "Maps of settings; each is merged over this config and trained on every fold.")
      .required();
  options.add("selection", selection,
              "Weigh the members by their held-out predictions, or all alike.");
  options.check("members", [this] { return members.size() <= 100; }, "must be at most 100");
}

void CheckpointOptions::declare(Options& options) {
  options.add("every_steps", every_steps, "Save after every so many updates.").at_least(1);
  options.add("every_seconds", every_seconds, "Save this often; 60 if neither interval is set.")
      .above(0);
  options.add("keep", keep, "How many of the newest checkpoints stay.").at_least(1);
}

void RunConfig::declare(Options& options) {
  options.add("seed", seed, "The random seed of the initial weights, the shuffles and dropout.");
  options.add("data", data, "It needs at least `train` and `target`.").required();
  options.add("model", model, "The network.");
  options.add("loss", loss, "What is minimized; `auto` is the task's usual loss.");
  recipe.declare(options);
  options.add("train", train, "The training loop.");
  options.add("ensemble", ensemble, "Several recipes, whose predictions are averaged.");
  options.add("calibration", calibration,
              "How predicted probabilities are calibrated on the held-out rows.");
  options.add("decision", decision,
              "At which probability the positive class, or a label, is predicted.");
  options
      .add("distill", distill,
           "A map of settings, which is merged over this config. It describes one network, which "
           "learns the trained model's predictions and is saved in its place.")
      .sparse();
  options.add("checkpoint", checkpoint, "When to save, besides at the end and on a signal.");
  options.add("expect", expect,
              "Thresholds on the summary's metrics; missing one is exit status 4.");
  options.add("sweep", sweep, "What `trainer sweep` tries.").sparse();
}

void RunConfig::clear_fit_options() {
  ensemble.reset();
  expect.clear();
  calibration = Calibration::none;
  decision.reset();
  distill.reset();
  train.refit = false;
  train.time_limit.reset();
  train.max_steps.reset();
}

std::int64_t RunConfig::own_seed() const {
  if (!train.fold) {
    return seed;
  }
  return static_cast<std::int64_t>(Random(seed, "fold").fork(*train.fold).bits());
}

std::size_t RunConfig::rows_at_once(std::size_t rows) const {
  // Only batch normalization needs to see a whole batch.
  constexpr std::size_t piece = 1024;
  const bool is_cut =
      !train.batch_size.count && !model.architecture.any_layer_has(&LayerOptions::batch_norm);
  return is_cut ? std::min(rows, piece * static_cast<std::size_t>(train.workers))
                : train.batch_rows(rows);
}

RunConfig resolved_for(RunConfig config, Task task) {
  config.sweep.reset();
  config.data.task = task;
  config.loss = resolve_loss(config.loss, task);
  return config;
}

Config read_settings(Value tree, Problems& problems) {
  Config config{.run = {}, .tree = tree};
  RunConfig& run = config.run;
  const Value* folds = setting_in(config.tree, "train", "folds");
  const bool has_folds = folds != nullptr && folds->is_number() && folds->number() != 0;
  // Folds take the place of `data.validation`, so with them it defaults to none.
  if (has_folds) {
    run.data.validation = {};
  }
  tree.erase("preset");
  Codec<RunConfig>::read(tree, run, Place(problems));
  if (run.recipe.uses_lbfgs() && setting_in(tree, "train", "batch_size") == nullptr) {
    run.train.batch_size.count.reset();
  }
  if (run.train.steps) {
    if (run.train.epochs && setting_in(tree, "train", "epochs") != nullptr) {
      config.report(problems, "train.steps", "this takes the place of train.epochs; keep one");
    }
    run.train.epochs.reset();
  }
  if (!has_folds) {
    run.train.folds.reset();
  } else if (!run.data.validation.empty()) {
    config.report(problems, "data.validation",
                  "train.folds takes the place of the validation rows; remove one of the two, or "
                  "set it to 0");
  }
  // No fold of a backtest trains on the newest rows.
  if (has_folds && !run.train.fold && run.data.split_kind() == SplitKind::time &&
      setting_in(tree, "train", "refit") == nullptr) {
    run.train.refit = true;
  }
  return config;
}

const Value* setting_in(const Value& tree, std::string_view section, std::string_view key) {
  const Value* map = tree.find(section);
  const Value* value = map != nullptr ? map->find(key) : nullptr;
  return value != nullptr && !value->is_null() ? value : nullptr;
}

}  // namespace descent
