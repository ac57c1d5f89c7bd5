#include "descent/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "descent/compare/pairing.hpp"
#include "descent/compare/setting_labels.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/run/judged_rows.hpp"
#include "descent/run/run_record.hpp"
#include "descent/run/summary_file.hpp"

namespace descent {
namespace {

std::vector<Value> all_settings(const std::vector<Candidate>& candidates) {
  std::vector<Value> settings;
  std::ranges::transform(candidates, std::back_inserter(settings),
                         [](const Candidate& one) { return one.settings; });
  return settings;
}

bool lies_in(const std::string& key, const std::string& section) {
  return key == section || key.starts_with(section + '.');
}

/// A section stands for its type if it has one, and else for its keys that vary.
std::vector<std::string> keys_meant(const std::string& given, const std::vector<Value>& settings) {
  std::vector<std::string> known;
  for (const Value& one : settings) {
    std::ranges::transform(one.entries(), std::back_inserter(known), &Value::Entry::key);
    std::ranges::sort(known);
    known.erase(std::unique(known.begin(), known.end()), known.end());
  }
  if (std::ranges::binary_search(known, given + ".type")) {
    return {given + ".type"};
  }
  if (std::ranges::none_of(known, [&](const std::string& key) { return lies_in(key, given); })) {
    throw InputError(fmt::format("--by: {} is no setting that tells runs apart; {}", quote(given),
                                 suggest(given, known)));
  }
  std::vector<std::string> keys = varying_keys(settings);
  std::erase_if(keys, [&](const std::string& key) { return !lies_in(key, given); });
  return keys.empty() ? std::vector{given} : keys;
}

std::string describe_basis(const Pairing& pairing, bool has_choices) {
  const Scores& scores = pairing.scores.begin()->second;
  const std::size_t repeats = scores.repeats.size();
  const std::size_t folds = scores.folds.size() / repeats;
  if (scores.folds.size() == 1) {
    return fmt::format(
        "With one run of each setting, a lead cannot be told from chance{}. Add repeats.",
        has_choices ? ", and the best of several settings looks better than it is" : "");
  }
  if (pairing.design.held_out_sets == 1) {
    return fmt::format(
        "This rests on {} repeats, and holds for one set of held-out rows only. Vary the split to "
        "judge other rows too.",
        repeats);
  }
  return fmt::format("This rests on {}, and allows for the rows that their splits share.",
                     folds == 1     ? fmt::format("{} repeats", repeats)
                     : repeats == 1 ? fmt::format("{} folds", folds)
                                    : fmt::format("{} repeats of {} folds", repeats, folds));
}

/// Test rows must have no part in a choice, so each group keeps the setting that validation
/// chooses.
void keep_validated_choices(Pairing& pairing, const std::vector<Candidate>& candidates,
                            const Grouping& grouping, const std::string& metric) {
  const std::string validated = "validation" + metric.substr(metric.find('_'));
  std::map<std::size_t, std::pair<double, std::size_t>> best;
  for (const std::size_t index : pairing.scores | std::views::keys) {
    double sum = 0;
    for (const SavedRun* run : pairing.runs[index]) {
      sum += value_of(metrics_from_value(run->summary.at("metrics")), validated);
    }
    const std::pair own{higher_is_better(metric) ? -sum : sum, index};
    const auto [known, is_new] = best.try_emplace(grouping.groups[index], own);
    if (!is_new && std::isnan(sum)) {
      throw InputError(
          fmt::format("{} has no {} to choose a setting by; compare the settings one by one",
                      candidates[index].runs.front().folder.string(), validated));
    }
    known->second = std::min(known->second, own);
  }
  std::erase_if(pairing.scores, [&](const auto& entry) {
    return best.at(grouping.groups[entry.first]).second != entry.first;
  });
}

bool has_diverged(const Candidate& candidate) {
  return std::ranges::any_of(candidate.runs,
                             [](const SavedRun& run) { return run.has_status("diverged"); });
}

void warn_of_unscored(const std::vector<Candidate>& candidates, const Pairing& pairing, Log& log) {
  const auto diverged = static_cast<std::size_t>(std::ranges::count_if(candidates, has_diverged));
  if (const std::size_t unscored = candidates.size() - pairing.scores.size(); unscored > 0) {
    log.warn(
        fmt::format("{} of the {} settings are left out: {} diverged in a repeat, and {} are "
                    "pruned, unfinished or without this metric",
                    unscored, candidates.size(), diverged, unscored - diverged));
  }
}

}  // namespace

Grouping group_by(const std::vector<Candidate>& candidates, const std::vector<std::string>& keys) {
  const std::vector<Value> settings = all_settings(candidates);
  std::vector<std::string> meant =
      keys.empty() ? varying_keys(settings) : std::vector<std::string>();
  for (const std::string& key : keys) {
    std::ranges::copy(keys_meant(key, settings), std::back_inserter(meant));
  }
  Grouping grouping;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Value shown = without_folders(settings[i]);
    const Value* only = meant.size() == 1 && !keys.empty() ? shown.find(meant.front()) : nullptr;
    std::string name = only != nullptr ? setting_text(*only) : label_of(shown, meant);
    const std::string own = folder_title(candidates[i].runs.front().folder);
    name = !name.empty() ? name : keys.empty() ? own : "none";
    name += keys.empty() && places.contains(name) ? fmt::format(" ({}, {})", own, i + 1) : "";
    const auto [place, is_new] = places.try_emplace(name, places.size());
    if (is_new) {
      grouping.names.push_back(name);
    }
    grouping.groups.push_back(place->second);
  }
  return grouping;
}

Comparison compare(const std::vector<Candidate>& candidates, const Grouping& grouping,
                   const std::string& metric, Log& log) {
  Pairing pairing = pair_runs(candidates, metric, log);
  warn_of_unscored(candidates, pairing, log);
  std::vector<std::size_t> counts(grouping.names.size());
  std::ranges::for_each(pairing.scores | std::views::keys,
                        [&](std::size_t index) { ++counts[grouping.groups[index]]; });
  if (metric.starts_with("test_")) {
    keep_validated_choices(pairing, candidates, grouping, metric);
  }
  std::vector<Scores> scores;
  std::vector<std::size_t> scored;
  for (const auto& [index, own] : pairing.scores) {
    scores.emplace_back(own).group = grouping.groups[index];
    scored.push_back(index);
  }
  const std::vector<std::string> keys = varying_keys(all_settings(candidates));

  Comparison comparison{metric,
                        {},
                        scores.front().folds.size() > 1,
                        describe_basis(pairing, scores.size() > counts.size())};
  for (const Estimate& estimate : estimate_groups(scores, counts.size(), pairing.design)) {
    const std::size_t index = comparison.groups.size();
    ComparedGroup& group = comparison.groups.emplace_back(
        ComparedGroup{estimate, grouping.names[index], counts[index]});
    if (group.settings > 0) {
      group.best = scored[estimate.best];
      std::ranges::transform(pairing.runs[group.best], std::back_inserter(group.runs),
                             &SavedRun::folder);
      group.best_settings = candidates[group.best].settings;
      std::erase_if(group.best_settings.entries(), [&](const Value::Entry& entry) {
        return std::ranges::count(keys, entry.key) == 0;
      });
      group.best_label = label_of(without_folders(group.best_settings), keys);
    }
  }
  // Without a score, a group is worse only if all its settings diverged. Else nothing is known.
  std::set<std::string> unjudged;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (counts[grouping.groups[i]] == 0 && !has_diverged(candidates[i])) {
      unjudged.insert(grouping.names[grouping.groups[i]]);
    }
  }
  std::erase_if(comparison.groups,
                [&](const ComparedGroup& group) { return unjudged.contains(group.name); });
  std::ranges::stable_sort(comparison.groups, {}, [&](const ComparedGroup& group) {
    return std::pair(group.verdict, group.settings == 0        ? HUGE_VAL
                                    : higher_is_better(metric) ? -group.mean
                                                               : group.mean);
  });
  return comparison;
}

void warn_of_edges(const Comparison& comparison, const std::vector<Candidate>& candidates,
                   const Grouping& grouping, Log& log) {
  const bool are_single = grouping.names.size() == candidates.size();
  for (const ComparedGroup& group : comparison.groups) {
    if (group.settings == 0 || (are_single && group.verdict != Verdict::best)) {
      continue;
    }
    std::vector<Value> tried;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (are_single || grouping.groups[i] == grouping.groups[group.best]) {
        tried.push_back(candidates[i].settings);
      }
    }
    for (const std::string& sentence : describe_edges(candidates[group.best].settings, tried)) {
      log.warn(are_single ? sentence : fmt::format("{}: {}", group.name, sentence));
    }
  }
}

std::string default_metric(const std::vector<Candidate>& candidates) {
  const Value first = loss_definition(candidates.at(0).runs.front().config);
  for (const Candidate& candidate : candidates) {
    if (const SavedRun& run = candidate.runs.front();
        run.has_status("completed") && loss_definition(run.config) != first) {
      return "validation_" + headline_of(run.summary);
    }
  }
  return "validation_loss";
}

}  // namespace descent
