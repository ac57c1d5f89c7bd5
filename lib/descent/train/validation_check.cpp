#include "descent/train/validation_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/features/batcher.hpp"

namespace descent {
namespace {

struct Variety {
  bool has_weight = false;
  bool targets_differ = false;
};

Variety variety_in(const Dataset& data, const Rows& rows) {
  const Batcher batcher(*data.table, data.encoder);
  BatchBuffer buffer(data.encoder.shape(), 2);
  const Batch pair = buffer.first(2);
  batcher.fill({rows.data(), 1}, pair.row_range(0, 1));
  Variety found;
  for (std::size_t i = 0; i < rows.size() && !(found.has_weight && found.targets_differ); ++i) {
    batcher.fill({&rows[i], 1}, pair.row_range(1, 1));
    found.has_weight |= pair.weights[1] > 0;
    found.targets_differ |= !std::ranges::equal(pair.targets.row(0), pair.targets.row(1));
  }
  return found;
}

bool has_negative_target(const Dataset& data) {
  return std::ranges::any_of(data.table->targets(), [&](const Column* target) {
    return std::ranges::any_of(data.split.validation, [&](std::uint32_t row) {
      return target->value_in(data.table->row(row)) < 0;
    });
  });
}

}  // namespace

void check_validation_rows(const Config& config, const Dataset& data, Problems& problems) {
  const RunConfig& run = config.run;
  if (data.split.validation.empty()) {
    return;
  }
  const Variety variety = variety_in(data, data.split.validation);
  const std::string rows = run.train.fold
                               ? fmt::format("the held-out rows of fold {}", *run.train.fold)
                               : "the validation rows";
  const std::string_view remedy = run.train.fold ? "set fewer train.folds" : "choose other ones";
  if (!variety.has_weight) {
    config.report(
        problems, run.data.weight ? "data.weight" : "data.class_weights",
        fmt::format("{} all weigh 0, so their loss cannot pick an epoch; {}", rows, remedy));
  }
  const auto check_defined = [&](const std::string& key, const std::string& metric) {
    if (metric == "validation_rmsle" && has_negative_target(data)) {
      config.report(problems, key, "rmsle is undefined for negative targets; use validation_rmse");
    }
    const bool needs_variety = metric == "validation_roc_auc" || metric == "validation_r2" ||
                               metric == "validation_average_precision";
    if (needs_variety && !variety.targets_differ) {
      config.report(
          problems, key,
          fmt::format("{} all have the same target, so {} is undefined; {}, or use validation_loss",
                      rows, metric, remedy));
    }
  };
  if (run.train.early_stopping) {
    check_defined("train.early_stopping.metric", run.train.early_stopping->metric);
  }
  // A sweep judges folds by all their held-out rows together.
  if (run.sweep && !run.train.fold) {
    check_defined("sweep.metric", run.sweep->metric);
  }
}

}  // namespace descent
