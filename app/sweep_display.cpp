#include "sweep_display.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/compare/setting_labels.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/text_table.hpp"
#include "descent/sweep/sweep_results.hpp"

namespace trainer {
namespace {

std::string score_text(const descent::TrialResult& result, const descent::SweepOptions& options) {
  const std::string value = descent::format_metric(value_of(result.metrics, options.metric));
  return options.repeats > 1 && result.is_sound()
             ? fmt::format("{} +- {:.2g}", value, result.spread)
             : value;
}

/// A column for each parameter. Choices of whole sections share one, with their keys' last parts.
void add_settings(descent::TextTable& table, const std::vector<descent::Value>& trials,
                  const descent::SweepOptions& options) {
  for (const descent::SweepParameter& parameter : options.parameters.list) {
    table.headings.push_back(parameter.key);
    for (std::size_t row = 0; row < trials.size(); ++row) {
      const descent::Value& setting = trials[row].at(parameter.key);
      std::vector<std::string> parts;
      for (const auto& [key, value] :
           setting.is_map() ? setting.entries() : std::vector<descent::Value::Entry>()) {
        parts.push_back((key == "type" ? "" : key + '=') + descent::setting_text(value));
      }
      table.rows[row].push_back(parts.empty() ? descent::setting_text(setting)
                                              : descent::join(parts, " "));
    }
  }
}

}  // namespace

void SweepDisplay::show(const descent::Trial& trial, double seconds_left) {
  const std::string& metric = options_.metric;
  seen_.resize(options_.trials.value_or(0));
  seen_.at(trial.number - 1) = true;
  if (trial.result.is_sound() && (!best_ || trial.badness(metric) < best_->badness(metric))) {
    best_ = trial;
  }
  const std::string best =
      best_ ? fmt::format("best {} (trial {})", score_text(best_->result, options_), best_->number)
            : "no score yet";
  const std::string left =
      std::isnan(seconds_left) ? "" : fmt::format("  {} left", format_duration(seconds_left));
  if (console_.has_live_line()) {
    console_.show_live(fmt::format("{}/{} trials{}  {} {}", std::ranges::count(seen_, true),
                                   seen_.size(), left, metric, best));
  } else {
    console_.info(fmt::format("trial {}/{} {} at epoch {}  {} {}  {}{}", trial.number, seen_.size(),
                              name_of(trial.result.status), trial.result.epochs, metric,
                              score_text(trial.result, options_), best, left));
  }
}

void print_preview(const std::vector<descent::Value>& trials, const descent::SweepOptions& options,
                   bool json) {
  using descent::Value;
  Value listed = Value::list();
  descent::TextTable table{{"trial"}};
  for (const Value& settings : trials) {
    table.rows.push_back({std::to_string(table.rows.size() + 1)});
    listed.push_back(Value::map({{"trial", table.rows.size()}, {"parameters", settings}}));
  }
  const std::int64_t count = options.trials.value_or(0);
  if (json) {
    print(to_pretty_json(Value::map({{"status", "dry_run"},
                                     {"method", name_of(options.method)},
                                     {"repeats", options.repeats},
                                     {"runs", count * options.repeats},
                                     {"trials", listed}})));
    return;
  }
  add_settings(table, trials, options);
  print_table(table);
  print(fmt::format(
      "a {} sweep of {} trials and {} runs{}\n", name_of(options.method), count,
      count * options.repeats,
      std::ssize(trials) < count ? "; the later trials follow from the results of these" : ""));
}

void print_ranking(const descent::Sweep& sweep, const descent::TrialVerdicts& verdicts) {
  constexpr std::size_t max_shown = 10;
  const descent::SweepOptions& options = sweep.options();
  descent::TextTable table{
      {"trial", verdicts.trials.empty() ? "status" : "verdict", options.metric, "epochs"}};
  std::vector<descent::Value> shown;
  std::map<descent::TrialStatus, std::size_t> counts;
  for (const descent::Trial* trial : ranked(sweep.trials(), options.metric)) {
    const descent::TrialResult& result = trial->result;
    ++counts[result.status];
    if (table.rows.size() < max_shown) {
      const auto judged = verdicts.trials.find(static_cast<std::int64_t>(trial->number));
      table.rows.push_back({std::to_string(trial->number),
                            judged != verdicts.trials.end() ? name_of(judged->second.verdict)
                                                            : name_of(result.status),
                            score_text(result, options), std::to_string(result.epochs)});
      shown.push_back(trial->settings);
    }
  }
  add_settings(table, shown, options);
  print_table(table, {"epochs"});
  for (const std::string& sentence : verdicts.conclusion) {
    print(descent::printable(sentence) + '\n');
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  print(fmt::format("{}; results are in {}\n", descent::join(parts), sweep.folder().string()));
}

}  // namespace trainer
