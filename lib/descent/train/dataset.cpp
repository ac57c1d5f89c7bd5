#include "descent/train/dataset.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/table/load.hpp"

namespace descent {
namespace {

Encoder encoder_for(const RunConfig& config, const Table& table, const Rows& rows,
                    const InitialModel& initial, Log& log) {
  Encoder fresh = Encoder::fit(table, rows, config.data, log, output_form_of(config.loss));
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

std::vector<Split> make_splits(const RunConfig& config, const Table& table) {
  const TrainOptions& train = config.train;
  if (!train.folds) {
    return {split_rows(table, config.data)};
  }
  std::vector<Split> splits = split_into_folds(table, config.data, *train.folds);
  return train.fold ? std::vector{splits.at(*train.fold - 1)} : std::move(splits);
}

Datasets encode_splits(const std::vector<RunConfig>& configs,
                       const std::shared_ptr<const Table>& table, const std::vector<Split>& splits,
                       const InitialModel& initial, Log& log) {
  Datasets data;
  MemoryLog said_for_the_first;
  for (const Split& split : splits) {
    Encoder encoder = encoder_for(configs[data.size()], *table, split.train, initial,
                                  data.empty() ? log : said_for_the_first);
    data.push_back(std::make_shared<const Dataset>(Dataset{table, split, std::move(encoder)}));
  }
  return data;
}

Value dataset_settings(const RunConfig& config) {
  const Value train =
      Value::map({{"folds", to_value(config.train.folds)}, {"fold", to_value(config.train.fold)}});
  return Value::map({{"data", to_value(config.data)}, {"train", train}});
}

std::string fingerprint_of(const Table& table) {
  return fmt::format("{} rows, hash {:016x}", table.rows(), table.fingerprint());
}

}  // namespace descent
