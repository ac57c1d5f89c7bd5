#include "descent/report/importance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

#include "descent/calibrate/head.hpp"
#include "descent/core/error.hpp"
#include "descent/core/operation.hpp"
#include "descent/fit/planner.hpp"
#include "descent/fit/refit.hpp"
#include "descent/model/explain/row_mixer.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/model/model_file.hpp"
#include "descent/nn/network.hpp"
#include "descent/report/effect_curves.hpp"
#include "descent/report/model_checks.hpp"
#include "descent/run/checkpointer.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/run_record.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

/// The loss and the task's main metric.
using TwoScores = std::array<double, 2>;

/// By how much the scores change when each column in turn takes its cells from the donors.
std::vector<TwoScores> score_changes(const Model& model, const Table& table, const Rows& rows,
                                     const Rows& donors) {
  RowMixer mixer(model, table);
  const std::size_t columns = mixer.inputs().size();
  // Each column has a scorer that keeps its rows' probabilities, so they are taken in blocks.
  const std::size_t block =
      8'000'000 / (model.outputs() * (rows.size() + 2 * BatchPredictor::max_rows)) + 1;
  std::vector<TwoScores> changes;
  while (changes.size() < columns) {
    // The last is of the rows as they are.
    std::deque<Scorer> scorers;
    while (scorers.size() <= std::min(block, columns - changes.size())) {
      scorers.emplace_back(model);
    }
    for (std::size_t first = 0; first < rows.size(); first += mixer.max_pairs()) {
      const std::size_t pairs = std::min(mixer.max_pairs(), rows.size() - first);
      for (std::size_t i = 0; i < pairs; ++i) {
        mixer.set_pair(i, table, rows[first + i], table, donors[first + i]);
      }
      mixer.start(pairs);
      scorers.back().add_batch(mixer.predictor(), mixer.predict());
      for (std::size_t i = 0; i + 1 < scorers.size(); ++i) {
        const Rows column(pairs, static_cast<std::uint32_t>(changes.size() + i));
        mixer.exchange(column);
        scorers[i].add_batch(mixer.predictor(), mixer.predict());
        mixer.undo(column);
      }
    }
    const Metrics plain = scorers.back().result();
    scorers.pop_back();
    for (Scorer& scorer : scorers) {
      const Metrics own = scorer.result();
      changes.push_back({own[0].value - plain[0].value, own[1].value - plain[1].value});
    }
  }
  return changes;
}

/// JSON has no infinity, and a column whose shuffling breaks the model matters most.
double finite_or_huge(double value) { return std::isfinite(value) ? value : 1e30; }

Importance::Effect effect_of_shuffles(const std::string& column,
                                      std::span<const TwoScores> changes) {
  const auto count = static_cast<double>(changes.size());
  TwoScores mean{};
  for (const TwoScores& change : changes) {
    mean = {mean[0] + change[0] / count, mean[1] + change[1] / count};
  }
  double squares = 0;
  for (const TwoScores& change : changes) {
    squares += std::pow(change[0] - mean[0], 2);
  }
  return {column, finite_or_huge(mean[0]),
          finite_or_huge(std::sqrt(squares / std::max(count - 1, 1.0))), finite_or_huge(mean[1])};
}

}  // namespace

void Importance::Effect::declare(Options& options) {
  options.add("column", column, "Its name.");
  options.add("loss_increase", loss_increase, "The mean over the shuffles.");
  options.add("spread", spread, "Their standard deviation.");
  options.add("metric_change", metric_change, "Of the task's main metric.");
}

void Importance::Curve::declare(Options& options) {
  options.add("column", column, "Its name.");
  options.add("is_date", is_date, "Whether the numbers are Unix seconds.");
  options.add("numbers", numbers, "The column's values.");
  options.add("categories", categories, "In their place.");
  options.add("means", means, "For each output, at each value.");
  options.check(
      "means",
      [this] {
        return !means.empty() && std::ranges::all_of(means, [this](const std::vector<double>& own) {
          return own.size() > 1 && own.size() == numbers.size() + categories.size();
        });
      },
      "needs one for each value");
}

void Importance::declare(Options& options) {
  options.add("part", part, "Which rows were shuffled.");
  options.add("rows", rows, "How many.");
  options.add("shuffles", shuffles, "How often.");
  options.add("metric", metric, "The task's main one.");
  options.add("effects", effects, "The most important first.");
  options.add("outputs", outputs, "What the curves are of.");
  options.add("curves", curves, "Of the most important columns.");
}

// Work is counted in rows that pass forward through one network. A training row takes about three
// such passes, and a passing row of a network counts as its weights, or as 30,000 if they are
// fewer.
ImportanceEffort ImportanceEffort::within(double share, const Plan& plan, const Model& model,
                                          std::span<const std::int64_t> steps_taken) {
  const auto cost_of = [](double weights) { return std::max(weights, 30'000.0); };
  double work = 0;
  for (std::size_t i = 0; i < plan.networks.size(); ++i) {
    const NetworkJob& job = plan.networks[i];
    work += 3 * share * cost_of(job.weight_count) *
            static_cast<double>(steps_taken[i] * job.rows_per_step());
  }
  double prediction = 0;
  for (const Model::Network& network : model.networks) {
    prediction += static_cast<double>(network.architecture.heads) *
                  cost_of(Network(network.architecture, network.encoder.shape()).parameter_count());
  }
  const auto columns = static_cast<double>(plan.table().inputs().size());
  const double folds =
      std::min(static_cast<double>(plan.splits()), static_cast<double>(model.networks.size()));
  const double rows = 0.7 * work / (prediction / folds * (columns + 3));
  const double curve_rows = 0.3 * work / (prediction * predictions_for_curves);
  // So few rows of a narrow table take no time to speak of.
  constexpr double min_rows = 100;
  const bool is_affordable = rows >= min_rows || (columns <= 100 && share > 0.01);
  return {is_affordable ? static_cast<std::size_t>(std::clamp(rows, min_rows, 2000.0)) : 0, 1,
          static_cast<std::size_t>(std::clamp(curve_rows, 16.0, 100.0))};
}

Importance measure_importance(const Model& model, std::span<const HeldOut> parts,
                              const Table& table, const ImportanceEffort& effort) {
  Importance importance{.part = {},
                        .shuffles = static_cast<std::int64_t>(effort.shuffles),
                        .metric = metric_names(table.task()).at(1)};
  std::vector<Rows> rows;
  for (const HeldOut& part : parts) {
    ShownRows shown = ShownRows::of(part.split, divide_up(effort.rows, parts.size()));
    importance.part = parts.size() > 1 && !part.split.train.empty() ? "out-of-fold" : shown.part;
    importance.rows += std::ssize(rows.emplace_back(std::move(shown.rows)));
  }
  // For each shuffle in turn, those of each part.
  std::vector<std::vector<TwoScores>> changes(effort.shuffles * parts.size());
  ThreadPool(std::min(table.threads(), changes.size())).run(changes.size(), [&](std::size_t i) {
    Rows donors = rows[i % parts.size()];
    Random(0, "importance").fork(i).shuffle(std::span(donors));
    changes[i] =
        score_changes(parts[i % parts.size()].model, table, rows[i % parts.size()], donors);
  });
  for (std::size_t column = 0; const Column* input : table.inputs()) {
    std::vector<TwoScores> by_shuffle(effort.shuffles);
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const double share =
          static_cast<double>(rows[i % parts.size()].size()) / static_cast<double>(importance.rows);
      TwoScores& sum = by_shuffle[i / parts.size()];
      sum = {sum[0] + share * changes[i][column][0], sum[1] + share * changes[i][column][1]};
    }
    importance.effects.push_back(effect_of_shuffles(input->name, by_shuffle));
    ++column;
  }
  std::ranges::stable_sort(importance.effects, std::greater(), &Importance::Effect::loss_increase);
  Rows all;
  std::ranges::copy(rows | std::views::join, std::back_inserter(all));
  add_effect_curves(model, table, sample_of_rows(all, effort.curve_rows), importance);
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
      !summary.is_null() && summary_from_value(summary).has_trained_on_all_rows()) {
    return measure_importance(model, std::vector<HeldOut>{{model, split_for_refit(plan)}},
                              plan.table(), {});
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
  return measure_importance(model, parts, plan.table(), {});
}

}  // namespace descent
