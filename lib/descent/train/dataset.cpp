#include "descent/train/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/table/load.hpp"
#include "descent/table/name_index.hpp"
#include "descent/table/setting_error.hpp"

namespace descent {
namespace {

/// A fine-tuned model keeps the directions that the config does not name, unless its outputs start
/// afresh.
Directions directions_for(const RunConfig& config, const Table& table,
                          const InitialModel& initial) {
  Directions directions;
  if (initial.model && !config.model.skips("output.weight")) {
    directions = initial.model->encoder().monotone();
    std::erase_if(directions, [&](const auto& entry) {
      return std::ranges::count(table.select(Role::input, ColumnKind::numeric), entry.first,
                                &Column::name) == 0;
    });
  }
  const std::vector<std::string> names = names_of(table.columns());
  const NameIndex index(names);
  for (const auto& [name, direction] : config.model.monotone) {
    const std::string key = "model.monotone." + name;
    const std::optional<std::size_t> place = index.find(name);
    if (!place) {
      throw SettingError(key, "the table has no such column; " + suggest(name, names));
    }
    const Column& column = table.columns()[*place];
    if (direction != Direction::none &&
        !(column.is_input() && column.kind == ColumnKind::numeric)) {
      throw SettingError(
          key, column.is_input()
                   ? fmt::format("a direction needs numbers, and this column is {}; write it as "
                                 "numbers, and list it in data.numeric",
                                 name_of(column.kind))
                   : "this column is no input; remove it here, or make it one");
    }
    directions[column.name] = direction;
  }
  std::erase_if(directions, [](const auto& entry) { return entry.second == Direction::none; });
  return directions;
}

Encoder encoder_for(const RunConfig& config, const RowSet& rows, const InitialModel& initial,
                    Log& log) {
  DataOptions options = config.data;
  options.monotone = directions_for(config, rows.table(), initial);
  Encoder fresh = Encoder::fit(rows, options, log, output_form_of(config.loss));
  if (!options.monotone.empty() && fresh.classes().size() > 2) {
    throw SettingError("model.monotone",
                       "a direction is for a regression, two classes or labels, since more classes "
                       "have no one probability that should rise; remove this");
  }
  const Model* kept = initial.kept_by(config.model);
  if (kept == nullptr) {
    return fresh;
  }
  const Model::Network& earlier = kept->networks[initial.network_for(config)];
  if (to_json(describe_inputs(fresh)) != to_json(describe_inputs(earlier.encoder))) {
    throw InputError(
        "the table was not read with the schema of model.init_from; load it with this config");
  }
  // A column's weights are either one-hot or embedded, so it cannot grow from one into the other.
  const auto may_grow = [&](std::size_t before, std::size_t after) {
    return earlier.architecture.embeds(before) == earlier.architecture.embeds(after);
  };
  return earlier.encoder.extended_by(fresh, !config.model.skips("output.weight"), may_grow);
}

}  // namespace

Batcher Dataset::training_batcher() const {
  if (soft_targets.size() == 0) {
    return {*table, encoder, RowUse::training};
  }
  // A student is to copy its teacher's function, so its rows are encoded as they will be later.
  Batcher batcher(*table, encoder, RowUse::prediction);
  batcher.use_targets(soft_targets.matrix());
  return batcher;
}

Table load_table_of(const Config& config, const Model* model, Log& log) {
  const std::optional<std::int64_t> given = config.run.train.threads.count;
  DataOptions options = config.run.data;
  if (model != nullptr) {
    Schema known = *model->schema;
    if (config.run.model.skips("output.weight")) {
      known.targets.clear();
    }
    options.known = std::make_shared<const Schema>(std::move(known));
  }
  // Each chunk parses its distinct texts anew, so longer chunks load quicker.
  return load_table(options, config.tree, log,
                    {.threads = given ? static_cast<std::size_t>(*given) : usable_cores(),
                     .chunk_bytes = std::size_t{1} << 19U});
}

Partition partition_for(const RunConfig& config, const Table& table, const InitialModel& initial,
                        Log& log) {
  const auto folds = static_cast<std::size_t>(config.train.folds.value_or(0));
  std::optional<EarlierTraining> earlier;
  if (initial.model && initial.model->sketch) {
    earlier.emplace(EarlierTraining{*initial.model->sketch, initial.unseen_folds(config)});
  }
  Partition partition = partition_rows(table, config.data, folds, log, earlier);
  if (initial.file && !earlier && partition.splits.front().train.size() < table.rows()) {
    log.warn(
        "init_from: that file does not say what rows it was trained on, as it is a checkpoint, "
        "another tool's or of an earlier format; if any of them are held out here, the scores "
        "flatter it");
  }
  if (config.train.fold) {
    partition.splits = {partition.splits.at(*config.train.fold - 1)};
  }
  return partition;
}

Dataset encode_split(const RunConfig& config, std::shared_ptr<const Table> table,
                     std::shared_ptr<const Partition> partition, Split split,
                     const InitialModel& initial, Log& log) {
  if (const std::optional<std::int64_t> most = config.data.max_validation_rows) {
    sample_validation_rows(split, (*most - 1) / config.train.folds.value_or(1) + 1);
  }
  // A run of an earlier format must get the encoders that its checkpoints were trained with.
  RowSet rows = config.data.format == current_format
                    ? RowSet(*table, split.train, partition->clusters)
                    : RowSet::unweighted(*table, split.train);
  Encoder encoder = encoder_for(config, rows, initial, log);
  return {std::move(table), std::move(split), std::move(encoder), std::move(rows),
          std::move(partition)};
}

Value dataset_settings(const RunConfig& config) {
  const Value train =
      Value::map({{"folds", to_value(config.train.folds)}, {"fold", to_value(config.train.fold)}});
  Value settings = Value::map({{"data", to_value(config.data)}, {"train", train}});
  if (!config.model.monotone.empty()) {
    settings.set("model", Value::map({{"monotone", to_value(config.model.monotone)}}));
  }
  return settings;
}

std::string fingerprint_of(const Table& table) {
  return fmt::format("{} rows, hash {:016x}", table.rows(), table.fingerprint());
}

}  // namespace descent
