#include "descent/compare/trial_verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/compare/setting_labels.hpp"
#include "descent/config/difference.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"

namespace descent {
namespace {

std::string describe_lead(const Comparison& comparison) {
  constexpr std::size_t max_named = 8;
  std::vector<std::string> tied;
  for (const ComparedGroup& group : comparison.groups) {
    if (group.verdict == Verdict::tied) {
      tied.push_back(group.name);
    }
  }
  const std::string& best = comparison.groups.front().name;
  if (comparison.groups.size() == 1) {
    return fmt::format("Only trial {} has completed, so its lead over the others is not tested.",
                       best);
  }
  if (tied.empty()) {
    return fmt::format("No other completed trial is tied with trial {}.", best);
  }
  const std::size_t count = tied.size();
  tied.resize(std::min(count, max_named));
  return fmt::format("Trial {} has the best mean, but is tied with trial{} {}{}.", best,
                     count > 1 ? "s" : "", join(tied),
                     count > max_named ? fmt::format(" and {} more", count - max_named) : "");
}

void test_trials(const std::filesystem::path& sweep, const Value& summary,
                 TrialVerdicts& verdicts) {
  std::vector<Candidate> candidates;
  Grouping each;
  for (const Value& trial : summary.at("trials").items()) {
    if (trial.at("status") == "completed") {
      each.groups.push_back(candidates.size());
      each.names.push_back(trial.at("trial").text());
      candidates.push_back(read_candidate(sweep / trial.at("folder").text()));
    }
  }
  const std::string& metric = summary.at("metric").text();
  MemoryLog doubts;
  const Comparison comparison = compare(candidates, each, metric, doubts);
  if (!doubts.lines().empty()) {
    throw InputError(doubts.lines().front().message);
  }
  if (!comparison.is_tested) {
    if (candidates.size() > 1) {
      verdicts.conclusion = {
          "With one run of each trial, the best one's lead cannot be told from chance. To test it, "
          "raise sweep.repeats."};
    }
    return;
  }
  for (const ComparedGroup& group : comparison.groups) {
    verdicts.trials[std::stoll(group.name)] = group;
  }
  const Estimate& choice = verdicts.choice.emplace(
      compare(candidates, {{"all"}, std::vector<std::size_t>(candidates.size())}, metric, doubts)
          .groups.front());
  verdicts.conclusion = {
      describe_lead(comparison),
      fmt::format("Expect a {} of {} from this choice, with a 95% interval from {} to {}.", metric,
                  format_metric(choice.mean), format_metric(choice.low),
                  format_metric(choice.high)),
      comparison.basis};
}

}  // namespace

Value flat_parameters(const Value& parameters) {
  Value flat = Value::map();
  for (const Value all = flatten(parameters); const auto& [key, value] : all.entries()) {
    flat.set(key, value);
  }
  return flat;
}

TrialVerdicts judge_trials(const std::filesystem::path& sweep, const Value& summary) {
  TrialVerdicts verdicts;
  if (summary.at("best").is_null()) {
    return verdicts;
  }
  std::vector<Value> tried;
  for (const Value& trial : summary.at("trials").items()) {
    tried.push_back(flat_parameters(trial.at("parameters")));
  }
  verdicts.edges = describe_edges(flat_parameters(summary.at("best").at("parameters")), tried);
  try {
    test_trials(sweep, summary, verdicts);
  } catch (const InputError& error) {
    verdicts.conclusion = {fmt::format("The best trial's lead is not tested: {}.", error.what())};
  }
  return verdicts;
}

}  // namespace descent
