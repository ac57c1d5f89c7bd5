#include "descent/sweep/sweep_results.hpp"

#include <fmt/format.h>

#include "descent/config/yaml.hpp"
#include "descent/formats/csv_writer.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

Value trial_to_value(const Trial& trial, const std::string& metric) {
  const TrialResult& result = trial.result;
  return Value::map({{"trial", trial.number},
                     {"status", name_of(result.status)},
                     {"parameters", trial.settings},
                     {"value", value_of(result.metrics, metric)},
                     {"spread", result.spread},
                     {"epochs", result.epochs},
                     {"message", result.message.empty() ? Value() : Value(result.message)},
                     {"folder", SweepFolder::trial_folder(trial.number).string()}});
}

std::vector<std::string> swept_keys(const SweepOptions& options) {
  std::vector<std::string> keys;
  keys.reserve(options.parameters.list.size());
  for (const SweepParameter& parameter : options.parameters.list) {
    keys.push_back(parameter.key);
  }
  return keys;
}

std::string trials_csv(const Sweep& sweep) {
  const SweepOptions& options = sweep.options();
  std::vector<std::string> headings = swept_keys(options);
  headings.insert(headings.begin(), {"trial", "status"});
  headings.push_back(options.metric);
  if (options.repeats > 1) {
    headings.push_back(options.metric + "_std");
  }
  headings.emplace_back("epochs");
  CsvWriter csv;
  for (const std::string& heading : headings) {
    csv.text(heading);
  }
  csv.end_row();
  for (const Trial& trial : sweep.trials()) {
    if (!trial.result.is_final()) {
      continue;
    }
    csv.text(std::to_string(trial.number));
    csv.text(name_of(trial.result.status));
    for (const auto& [key, value] : trial.settings.entries()) {
      csv.text(setting_text(value));
    }
    csv.number(value_of(trial.result.metrics, options.metric));
    if (options.repeats > 1) {
      csv.number(trial.result.spread);
    }
    csv.text(std::to_string(trial.result.epochs));
    csv.end_row();
  }
  return csv.take();
}

}  // namespace

std::string setting_text(const Value& value) {
  return value.is_scalar() ? value.text() : to_json(value);
}

const Trial* best_trial(const Sweep& sweep) {
  const std::vector<const Trial*> order = ranked(sweep.trials(), sweep.options().metric);
  return !order.empty() && order.front()->result.is_sound() ? order.front() : nullptr;
}

Value sweep_summary(const Sweep& sweep, std::string_view status) {
  const SweepOptions& options = sweep.options();
  Value trials = Value::list();
  for (const Trial& trial : sweep.trials()) {
    if (trial.result.is_final()) {
      trials.push_back(trial_to_value(trial, options.metric));
    }
  }
  Value best;
  if (const Trial* trial = best_trial(sweep)) {
    best = trial_to_value(*trial, options.metric);
    best.set("metrics", metrics_to_value(trial->result.metrics));
  }
  return Value::map({{"status", std::string(status)},
                     {"method", name_of(options.method)},
                     {"metric", options.metric},
                     {"higher_is_better", higher_is_better(options.metric)},
                     {"parameters", Value::list_of(swept_keys(options))},
                     {"folder", std::filesystem::absolute(sweep.folder()).string()},
                     {"best", best},
                     {"trials", trials}});
}

void write_sweep_results(Sweep& sweep, std::string_view status) {
  write_file(sweep.folder() / "trials.csv", trials_csv(sweep));
  if (const Trial* best = best_trial(sweep)) {
    const std::string& metric = sweep.options().metric;
    write_file(sweep.folder() / "best.yaml",
               fmt::format("# Trial {}, with {} {}.\n{}", best->number, metric,
                           format_metric(value_of(best->result.metrics, metric)),
                           to_yaml(sweep.config_of(*best))));
  }
  write_file(sweep.folder() / "summary.json", to_pretty_json(sweep_summary(sweep, status)));
}

}  // namespace descent
