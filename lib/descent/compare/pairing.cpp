#include "descent/compare/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/run/judged_rows.hpp"
#include "descent/settings/config.hpp"
#include "descent/settings/config_checks.hpp"

namespace descent {
namespace {

/// By their held-out rows, and then by seed. The same run counts once, however often it is given.
using RunsByRows = std::map<std::string, std::map<std::int64_t, const SavedRun*>>;

double score_in(const Value& summary, const std::string& metric) {
  const Value* score = summary.at("metrics").find(metric);
  return score != nullptr && score->is_number() ? score->number() : std::nan("");
}

/// A candidate is not judged by the repeats that went well, so one that is pruned, unfinished or
/// diverged leaves none.
RunsByRows scored_runs(const Candidate& candidate, const std::string& metric) {
  RunsByRows runs;
  for (const SavedRun& run : candidate.runs) {
    if (!run.has_status("completed") || std::isnan(score_in(run.summary, metric))) {
      return {};
    }
    runs[run.held_out_rows()].try_emplace(run.config.at("seed").integer(), &run);
  }
  return runs;
}

[[noreturn]] void refuse_metric(const std::vector<Candidate>& candidates,
                                const std::string& metric) {
  for (const Candidate& candidate : candidates) {
    if (const SavedRun& run = candidate.runs.front();
        run.has_status("completed") && std::isnan(score_in(run.summary, metric))) {
      std::vector<std::string> names;
      std::ranges::transform(run.summary.at("metrics").entries(), std::back_inserter(names),
                             &Value::Entry::key);
      std::erase(names, metric);
      throw InputError(fmt::format("{} has no value of {}; {}", run.folder.string(), quote(metric),
                                   suggest(metric, names)));
    }
  }
  throw InputError("there is nothing to compare, since no setting has completed its runs");
}

void check_same_loss(const SavedRun& first, const SavedRun& other, const std::string& metric) {
  if (is_own_loss(metric) && loss_definition(first.config) != loss_definition(other.config)) {
    throw InputError(fmt::format(
        "{} and {} have different losses, so their {} cannot be compared; choose another metric",
        first.folder.string(), other.folder.string(), metric));
  }
}

/// For each set of held-out rows, how many runs every candidate has.
std::map<std::string, std::size_t> common_repeats(const std::vector<RunsByRows>& all,
                                                  const std::string& metric) {
  const auto first = std::ranges::find_if_not(all, &RunsByRows::empty);
  if (first == all.end()) {
    return {};
  }
  const auto any_run_of = [](const RunsByRows& runs) {
    return runs.begin()->second.begin()->second;
  };
  std::map<std::string, std::size_t> counts;
  std::ranges::for_each(*first,
                        [&](const auto& entry) { counts[entry.first] = entry.second.size(); });
  for (const RunsByRows& runs : all | std::views::filter(std::not_fn(&RunsByRows::empty))) {
    std::erase_if(counts, [&](const auto& entry) { return !runs.contains(entry.first); });
    for (auto& [rows, count] : counts) {
      count = std::min(count, runs.at(rows).size());
    }
    const SavedRun& one = *any_run_of(*first);
    const SavedRun& other = *any_run_of(runs);
    if (counts.empty()) {
      throw InputError(fmt::format(
          "{} and {} were judged on different rows, so their scores cannot be compared. {}",
          one.folder.string(), other.folder.string(), advice_on_rows(one.summary, other.summary)));
    }
    check_same_loss(one, other, metric);
  }
  return counts;
}

/// What tells apart the sets of rows that the metric is of.
std::string rows_of(const SavedRun& run, const std::string& metric) {
  const Value* test_rows =
      metric.starts_with("test_") ? setting_in(run.summary, "judged_sample", "test") : nullptr;
  return test_rows != nullptr ? test_rows->text() : run.held_out_rows();
}

using RunsBySet = std::map<std::string, std::vector<const SavedRun*>>;

RunsBySet by_set(const std::vector<const SavedRun*>& runs, const std::string& metric) {
  RunsBySet sets;
  std::ranges::for_each(runs,
                        [&](const SavedRun* run) { sets[rows_of(*run, metric)].push_back(run); });
  return sets;
}

/// Appends the mean of these runs as one repeat.
void add_repeat(Scores& scores, std::span<const SavedRun* const> runs, const std::string& metric) {
  const auto count = static_cast<double>(runs.size());
  const std::size_t first = scores.folds.size();
  scores.repeats.push_back(0);
  for (const SavedRun* run : runs) {
    scores.repeats.back() += score_in(run->summary, metric) / count;
    const Value* folds = metric.starts_with("validation_") ? run->summary.find("folds") : nullptr;
    const std::span<const Value> parts =
        folds != nullptr ? std::span(folds->items()) : std::span(&run->summary, 1);
    scores.folds.resize(std::max(scores.folds.size(), first + parts.size()));
    for (std::size_t part = 0; part < parts.size(); ++part) {
      scores.folds[first + part] += score_in(parts[part], metric) / count;
    }
  }
}

/// Where there are several sets of rows, the seeds of each count as one repeat.
Scores scores_of(const std::vector<const SavedRun*>& runs, const std::string& metric) {
  Scores scores;
  const RunsBySet sets = by_set(runs, metric);
  for (const auto& [rows, own] : sets) {
    const std::size_t together = sets.size() > 1 ? own.size() : 1;
    for (std::size_t first = 0; first < own.size(); first += together) {
      add_repeat(scores, std::span(own).subspan(first, together), metric);
    }
  }
  return scores;
}

/// A metric such as ROC AUC may be undefined in a fold. Whole runs then take the folds' place.
void drop_undefined_folds(std::map<std::size_t, Scores>& all) {
  const auto is_undefined = [&](const Scores& scores) {
    return scores.folds.size() != all.begin()->second.folds.size() ||
           std::ranges::any_of(scores.folds, [](double score) { return std::isnan(score); });
  };
  if (std::ranges::any_of(all | std::views::values, is_undefined)) {
    std::ranges::for_each(all | std::views::values,
                          [](Scores& scores) { scores.folds = scores.repeats; });
  }
}

Design design_of(const std::vector<const SavedRun*>& runs, const Scores& scores,
                 const std::string& metric) {
  const Value& summary = runs.front()->summary;
  const Value* folds = metric.starts_with("test_") ? nullptr : summary.find("folds");
  const double parts = folds != nullptr ? static_cast<double>(folds->items().size()) : 1;
  const double rows =
      summary.at("rows").at(metric.starts_with("test_") ? "test" : "validation").number() / parts;
  // One row of a class that has a fifth of them moves a score such as recall by this much.
  const double max_step = 5 / std::max(rows, 5.0);
  return {higher_is_better(metric),
          by_set(runs, metric).size() * scores.folds.size() / scores.repeats.size(),
          parts > 1 ? 1 / (parts - 1) : rows / summary.at("rows").at("train").number(), max_step};
}

}  // namespace

Pairing pair_runs(const std::vector<Candidate>& candidates, const std::string& metric, Log& log) {
  if (Metric::registry().find(metric) == nullptr) {
    throw InputError(fmt::format(
        "this program has no metric {}, and so cannot tell which values are better; {}. For a "
        "metric of your own, use the program that registers it",
        quote(metric), suggest(metric, epoch_metric_names(Task::automatic, Loss()))));
  }
  std::vector<RunsByRows> all;
  std::ranges::transform(candidates, std::back_inserter(all),
                         [&](const Candidate& one) { return scored_runs(one, metric); });
  const std::map<std::string, std::size_t> counts = common_repeats(all, metric);
  if (counts.empty()) {
    refuse_metric(candidates, metric);
  }
  Pairing pairing;
  std::size_t unpaired = 0;
  for (const RunsByRows& own : all) {
    std::vector<const SavedRun*>& runs = pairing.runs.emplace_back();
    for (const auto& [rows, seeds] : own) {
      const std::size_t count = counts.contains(rows) ? counts.at(rows) : 0;
      std::ranges::copy(seeds | std::views::values | std::views::take(count),
                        std::back_inserter(runs));
      unpaired += seeds.size() - count;
    }
    if (!runs.empty()) {
      pairing.scores[pairing.runs.size() - 1] = scores_of(runs, metric);
    }
  }
  drop_undefined_folds(pairing.scores);
  const auto& [first, scores] = *pairing.scores.begin();
  if (unpaired > 0) {
    const std::size_t fewest =
        std::ranges::min(pairing.scores | std::views::keys, {},
                         [&](std::size_t i) { return candidates[i].runs.size(); });
    log.warn(fmt::format(
        "{} runs are left out, since only {} of each setting have partners on the same rows in all "
        "others; {} has the fewest runs",
        unpaired, pairing.runs[first].size(), candidates[fewest].runs.front().folder.string()));
  }
  pairing.design = design_of(pairing.runs[first], scores, metric);
  return pairing;
}

}  // namespace descent
