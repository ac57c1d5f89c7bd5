#include "descent/compare/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"

namespace descent {
namespace {

/// By their held-out rows, and then by seed. The same run counts once, however often it is given.
using RunsByRows = std::map<std::string, std::map<std::int64_t, const SavedRun*>>;

double score_in(const Value& summary, const std::string& metric) {
  const Value* score = summary.at("metrics").find(metric);
  return score != nullptr && score->is_number() ? score->number() : std::nan("");
}

/// A candidate is not judged by the repeats that went well, so one failure leaves none.
RunsByRows scored_runs(const Candidate& candidate, const std::string& metric) {
  RunsByRows runs;
  for (const SavedRun& run : candidate.runs) {
    const bool is_completed = run.has_status("completed");
    if (run.has_status("diverged") || (is_completed && std::isnan(score_in(run.summary, metric)))) {
      return {};
    }
    if (is_completed) {
      runs[run.held_out_rows()].try_emplace(run.config.at("seed").integer(), &run);
    }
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

/// For each set of held-out rows, how many runs every candidate has.
std::map<std::string, std::size_t> common_repeats(const std::vector<RunsByRows>& all) {
  std::map<std::string, std::size_t> counts;
  const SavedRun* first = nullptr;
  for (const RunsByRows& runs : all | std::views::filter(std::not_fn(&RunsByRows::empty))) {
    const SavedRun* own = runs.begin()->second.begin()->second;
    for (const auto& [rows, seeds] : first == nullptr ? runs : RunsByRows()) {
      counts[rows] = seeds.size();
    }
    first = first == nullptr ? own : first;
    std::erase_if(counts, [&](const auto& entry) { return !runs.contains(entry.first); });
    for (auto& [rows, count] : counts) {
      count = std::min(count, runs.at(rows).size());
    }
    if (counts.empty()) {
      throw InputError(fmt::format(
          "{} and {} were judged on different rows, so their scores cannot be compared. Train them "
          "on the same data and splits; runs with different inputs need the same data.split_by",
          first->folder.string(), own->folder.string()));
    }
  }
  return counts;
}

Scores scores_of(const std::vector<const SavedRun*>& runs, std::size_t index,
                 const std::string& metric) {
  Scores scores{.group = index, .repeats = {}, .folds = {}};
  for (const SavedRun* run : runs) {
    scores.repeats.push_back(score_in(run->summary, metric));
    const Value* folds = metric.starts_with("validation_") ? run->summary.find("folds") : nullptr;
    for (const Value& part : folds != nullptr ? folds->items() : std::vector{run->summary}) {
      scores.folds.push_back(score_in(part, metric));
    }
  }
  return scores;
}

/// A metric such as ROC AUC may be undefined in a fold. Whole runs then take the folds' place.
void drop_undefined_folds(std::vector<Scores>& all) {
  const auto is_undefined = [&](const Scores& scores) {
    return scores.folds.size() != all.front().folds.size() ||
           std::ranges::any_of(scores.folds, [](double score) { return std::isnan(score); });
  };
  if (std::ranges::any_of(all, is_undefined)) {
    std::ranges::for_each(all, [](Scores& scores) { scores.folds = scores.repeats; });
  }
}

double held_out_ratio(const Value& summary, const std::string& metric) {
  if (const Value* folds = summary.find("folds");
      folds != nullptr && !metric.starts_with("test_")) {
    return 1 / std::max(1.0, static_cast<double>(folds->items().size()) - 1);
  }
  const Value& rows = summary.at("rows");
  return rows.at(metric.starts_with("test_") ? "test" : "validation").number() /
         rows.at("train").number();
}

}  // namespace

Pairing pair_runs(const std::vector<Candidate>& candidates, const std::string& metric, Log& log) {
  std::vector<RunsByRows> all;
  std::ranges::transform(candidates, std::back_inserter(all),
                         [&](const Candidate& one) { return scored_runs(one, metric); });
  const std::map<std::string, std::size_t> counts = common_repeats(all);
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
      pairing.scores.push_back(scores_of(runs, pairing.runs.size() - 1, metric));
    }
  }
  drop_undefined_folds(pairing.scores);
  const Scores& first = pairing.scores.front();
  if (unpaired > 0) {
    log.warn(
        fmt::format("{} runs are left out, since only {} of each setting's runs have partners on "
                    "the same rows in all other settings",
                    unpaired, first.repeats.size()));
  }
  pairing.design = {higher_is_better(metric),
                    counts.size() * first.folds.size() / first.repeats.size(),
                    held_out_ratio(pairing.runs[first.group].front()->summary, metric)};
  return pairing;
}

}  // namespace descent
