#include "descent/train/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "descent/core/machine.hpp"
#include "descent/table/load.hpp"
#include "descent/table/setting_error.hpp"

namespace descent {
namespace {

std::shared_ptr<const Dataset> fitted(std::shared_ptr<const Table> table, Split split,
                                      const DataOptions& options, Log& log) {
  Encoder encoder = Encoder::fit(*table, split.train, options, log);
  return std::make_shared<const Dataset>(
      Dataset{std::move(table), std::move(split), std::move(encoder)});
}

std::shared_ptr<const Dataset> fitted_for_each(const std::shared_ptr<const Table>& table,
                                               std::vector<Split> splits,
                                               const DataOptions& options, Log& log) {
  Rows all;
  std::ranges::merge(splits.front().train, splits.front().validation, std::back_inserter(all));
  std::vector<std::shared_ptr<const Dataset>> folds;
  MemoryLog much_the_same;
  for (Split& split : splits) {
    folds.push_back(fitted(table, std::move(split), options, folds.empty() ? log : much_the_same));
  }
  const Dataset& first = *folds.front();
  return std::make_shared<const Dataset>(
      Dataset{table, {all, all, first.split.test}, first.encoder, folds});
}

}  // namespace

std::shared_ptr<const Dataset> make_dataset(const Config& config,
                                            const std::shared_ptr<const Table>& table, Log& log) {
  const DataOptions& options = config.run.data;
  const TrainOptions& train = config.run.train;
  try {
    if (!train.folds) {
      return fitted(table, split_rows(*table, options), options, log);
    }
    std::vector<Split> splits = split_into_folds(*table, options, *train.folds);
    return train.fold ? fitted(table, std::move(splits.at(*train.fold - 1)), options, log)
                      : fitted_for_each(table, std::move(splits), options, log);
  } catch (const SettingError& error) {
    throw error.located_in(config.tree);
  }
}

std::shared_ptr<const Table> load_table_of(const Config& config, Log& log) {
  const std::optional<std::int64_t> given = config.run.train.threads.count;
  const Parallelism parallelism{.threads =
                                    given ? static_cast<std::size_t>(*given) : usable_cores()};
  return std::make_shared<const Table>(load_table(config.run.data, config.tree, log, parallelism));
}

std::shared_ptr<const Dataset> load_dataset(const Config& config, Log& log) {
  return make_dataset(config, load_table_of(config, log), log);
}

Value dataset_settings(const RunConfig& config) {
  const Value train =
      Value::map({{"folds", to_value(config.train.folds)}, {"fold", to_value(config.train.fold)}});
  return Value::map({{"data", to_value(config.data)}, {"train", train}});
}

std::string fingerprint_of(const Dataset& data) {
  return fmt::format("{} rows, hash {:016x}", data.table->rows(), data.table->fingerprint());
}

}  // namespace descent
