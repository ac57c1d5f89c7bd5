#include "descent/report/importance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/calibrate/head.hpp"
#include "descent/core/error.hpp"
#include "descent/fit/planner.hpp"
#include "descent/fit/refit.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/model/model_file.hpp"
#include "descent/run/checkpointer.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/run_record.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/read_config.hpp"

namespace descent {
namespace {

/// A copy of some rows of a table, in which a column can take its cells from other rows.
class ShuffledTable {
 public:
  ShuffledTable(const Table& source, const Rows& rows)
      : source_(source),
        width_(source.row(0).size()),
        cells_(std::make_shared<std::vector<float>>(rows.size() * width_)),
        table_(source),
        all_(rows.size()) {
    table_.set_rows({cells_, cells_->data()}, rows.size());
    std::iota(all_.begin(), all_.end(), 0);
    fill(0, width_, rows);
  }

  const Table& table() const { return table_; }
  const Rows& all() const { return all_; }
  void take(const Column& column, const Rows& rows) { fill(column.slot, column.width(), rows); }

 private:
  void fill(std::size_t slot, std::size_t count, const Rows& rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::ranges::copy(source_.row(rows[i]).subspan(slot, count),
                        cells_->data() + i * width_ + slot);
    }
  }

  const Table& source_;
  std::size_t width_;
  std::shared_ptr<std::vector<float>> cells_;
  Table table_;
  Rows all_;
};

/// Metrics begin with the loss and the task's main one.
Importance::Effect effect_of_shuffles(const std::string& column, const Metrics& plain,
                                      const std::vector<Metrics>& shuffled) {
  const auto count = static_cast<double>(shuffled.size());
  Importance::Effect effect{.column = column};
  for (const Metrics& metrics : shuffled) {
    effect.loss_increase += (metrics[0].value - plain[0].value) / count;
    effect.metric_change += (metrics[1].value - plain[1].value) / count;
  }
  double squares = 0;
  for (const Metrics& metrics : shuffled) {
    squares += std::pow(metrics[0].value - plain[0].value - effect.loss_increase, 2);
  }
  effect.spread = std::sqrt(squares / (count - 1));
  return effect;
}

void sort_effects(std::vector<Importance::Effect>& effects) {
  std::ranges::stable_sort(effects, std::greater(), [](const Importance::Effect& effect) {
    return std::isnan(effect.loss_increase) ? HUGE_VAL : effect.loss_increase;
  });
}

/// The mean over the parts, each on rows that it did not train on if it has any.
Importance mean_importance(const std::vector<HeldOut>& parts, const Table& table) {
  const auto count = static_cast<double>(parts.size());
  Importance mean{.part = "out-of-fold", .metric = metric_names(table.task()).at(1)};
  for (const HeldOut& part : parts) {
    Importance own = permutation_importance(
        part.model, table, ShownRows::of(part.split, Importance::max_rows / parts.size()));
    if (parts.size() == 1) {
      return own;
    }
    mean.rows += own.rows;
    for (const Importance::Effect& effect : own.effects) {
      const auto known =
          std::ranges::find(mean.effects, effect.column, &Importance::Effect::column);
      Importance::Effect& sum = known != mean.effects.end()
                                    ? *known
                                    : mean.effects.emplace_back(Importance::Effect{effect.column});
      sum.loss_increase += effect.loss_increase / count;
      sum.metric_change += effect.metric_change / count;
      // The folds' shuffles are independent, so their variances add.
      sum.spread = std::hypot(sum.spread, effect.spread / count);
    }
  }
  sort_effects(mean.effects);
  return mean;
}

}  // namespace

Importance permutation_importance(const Model& model, const Table& table, const ShownRows& shown) {
  ShuffledTable copy(table, shown.rows);
  BatchPredictor predictor(model, copy.table());
  const Metrics plain = score(predictor, copy.all());
  Importance importance{.part = shown.part, .rows = shown.rows.size(), .metric = plain[1].name};
  for (const Column& column : table.columns()) {
    if (!column.is_input()) {
      continue;
    }
    std::vector<Metrics> shuffled;
    for (std::size_t turn = 0; turn < Importance::shuffles; ++turn) {
      Rows order = shown.rows;
      Random(0, "importance").fork(turn).shuffle(std::span(order));
      copy.take(column, order);
      shuffled.push_back(score(predictor, copy.all()));
    }
    copy.take(column, shown.rows);
    importance.effects.push_back(effect_of_shuffles(column.name, plain, shuffled));
  }
  sort_effects(importance.effects);
  return importance;
}

Importance importance_of_run(const std::filesystem::path& folder, Log& log) {
  const Model model = load_model(folder);
  const Plan plan = plan_run(
      config_for_folder(read_config(folder / "config.yaml", {"train.device=cpu"}, Start::resumed),
                        folder),
      log);
  const Value diagnostics = read_json_if_present(folder / diagnostics_file_name);
  const Value* trained_on = diagnostics.find("data");
  if (trained_on != nullptr && trained_on->text() != fingerprint_of(plan.table())) {
    throw InputError(fmt::format(
        "{}: the data was {} in training and is now {}; restore it, or leave out --importance",
        folder.string(), trained_on->text(), fingerprint_of(plan.table())));
  }
  if (const Value summary = read_json_if_present(folder / "summary.json");
      !summary.is_null() && summary_from_value(summary).refitted) {
    return mean_importance({{model, split_for_refit(plan)}}, plan.table());
  }
  const std::size_t folds = plan.splits();
  if (model.networks.size() % folds != 0) {
    throw InputError(fmt::format(
        "{}: the model does not have the folds that config.yaml names; restore the file",
        folder.string()));
  }
  std::vector<HeldOut> parts;
  parts.reserve(folds);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    parts.push_back({networks_of_fold(model, fold, folds), plan.split(fold)});
  }
  return mean_importance(parts, plan.table());
}

}  // namespace descent
