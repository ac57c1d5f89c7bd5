#include "descent/sweep/sweep_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "descent/compare/setting_labels.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/csv_writer.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/run/run_record.hpp"

namespace descent {
namespace {

/// Each row is a map. The columns are in the order in which their keys first appear.
std::string csv_of(const std::vector<Value>& rows, Value columns = Value::map()) {
  for (const Value& row : rows) {
    std::ranges::for_each(row.entries(),
                          [&](const Value::Entry& entry) { columns.set(entry.key, {}); });
  }
  CsvWriter csv;
  std::ranges::for_each(columns.entries(), [&](const Value::Entry& entry) { csv.text(entry.key); });
  csv.end_row();
  for (const Value& row : rows) {
    for (const Value::Entry& column : columns.entries()) {
      const Value* cell = row.find(column.key);
      if (cell != nullptr && cell->kind() == Value::Kind::real) {
        csv.number(cell->number());
      } else {
        csv.text(cell != nullptr ? setting_text(*cell) : "");
      }
    }
    csv.end_row();
  }
  return csv.take();
}

/// Gives the row a cell for each key inside a choice. Beside such choices, a word is a `type`.
void add_inner_keys(Value& row, const Trial& trial, const SweepOptions& options) {
  for (const Value flat = flat_parameters(trial.settings);
       const auto& [key, value] : flat.entries()) {
    const auto parameter = std::ranges::find(options.parameters.list, key, &SweepParameter::key);
    const bool is_type = parameter != options.parameters.list.end() &&
                         std::ranges::any_of(parameter->values, [](const Value& choice) {
                           return choice.find("type") != nullptr;
                         });
    row.set(is_type ? key + ".type" : key, value);
  }
}

Value trial_row(const Trial& trial, const SweepOptions& options) {
  Value row = Value::map({{"trial", trial.number}, {"status", name_of(trial.result.status)}});
  for (const SweepParameter& parameter : options.parameters.list) {
    const Value* setting = trial.settings.find(parameter.key);
    row.set(parameter.key, setting == nullptr     ? ""
                           : setting->is_scalar() ? setting->text()
                                                  : to_json(*setting));
  }
  row.set(options.metric, value_of(trial.result.metrics, options.metric));
  if (options.repeats > 1) {
    row.set(options.metric + "_std", trial.result.spread);
  }
  row.set("epochs", trial.result.epochs);
  return row;
}

std::string trials_csv(const Sweep& sweep, const TrialVerdicts& verdicts) {
  std::vector<Value> rows;
  for (const Trial& trial : sweep.trials()) {
    if (trial.result.is_final()) {
      Value& row = rows.emplace_back(trial_row(trial, sweep.options()));
      if (const auto judged = verdicts.trials.find(static_cast<std::int64_t>(trial.number));
          !verdicts.trials.empty()) {
        row.set("verdict", judged != verdicts.trials.end() ? name_of(judged->second.verdict) : "");
      }
      Value inner = Value::map();
      add_inner_keys(inner, trial, sweep.options());
      std::ranges::copy_if(
          inner.entries(), std::back_inserter(row.entries()),
          [known = row](const Value::Entry& entry) { return known.find(entry.key) == nullptr; });
    }
  }
  return csv_of(rows, trial_row({}, sweep.options()));
}

std::string repeats_csv(const Sweep& sweep) {
  std::vector<Value> rows;
  for (const Trial& trial : sweep.trials()) {
    std::int64_t repeat = 0;
    for (const std::filesystem::path& folder :
         repeat_folders(sweep.folder() / SweepFolder::trial_folder(trial.number))) {
      const Value summary =
          trial.result.is_final() ? read_json_if_present(folder / "summary.json") : Value();
      ++repeat;
      if (summary.is_null()) {
        continue;
      }
      const Value status =
          summary.at("status") == "interrupted" ? Value("pruned") : summary.at("status");
      Value& row = rows.emplace_back(Value::map({{"trial", trial.number},
                                                 {"repeat", repeat},
                                                 {"status", status},
                                                 {"epochs", summary.at("epochs")},
                                                 {"seconds", summary.at("seconds")}}));
      add_inner_keys(row, trial, sweep.options());
      for (const Metric& metric : metrics_from_value(summary.at("metrics"))) {
        row.set(metric.name, metric.value);
      }
    }
  }
  return csv_of(rows, Value::map({{"trial", {}}, {"repeat", {}}, {"status", {}}}));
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
                     {"version", DESCENT_VERSION},
                     {"method", name_of(options.method)},
                     {"metric", options.metric},
                     {"higher_is_better", higher_is_better(options.metric)},
                     {"parameters", Value::list_of(options.parameters.list |
                                                   std::views::transform(&SweepParameter::key))},
                     {"folder", std::filesystem::absolute(sweep.folder()).string()},
                     {"best", best},
                     {"trials", trials}});
}

void add_verdicts(Value& summary, const TrialVerdicts& verdicts) {
  for (Value& trial : summary.find("trials")->items()) {
    if (const auto judged = verdicts.trials.find(trial.at("trial").integer());
        judged != verdicts.trials.end()) {
      trial.set("low", judged->second.low);
      trial.set("high", judged->second.high);
      trial.set("verdict", name_of(judged->second.verdict));
    }
  }
  if (const std::optional<Estimate>& choice = verdicts.choice) {
    summary.set("expected",
                Value::map({{"mean", choice->mean}, {"low", choice->low}, {"high", choice->high}}));
  }
}

std::string best_config(Sweep& sweep, const Trial& best, const TrialVerdicts& verdicts) {
  const std::string& metric = sweep.options().metric;
  std::string text = fmt::format("# Trial {}, with {} {}.\n", best.number, metric,
                                 format_metric(value_of(best.result.metrics, metric)));
  for (const std::string& sentence : verdicts.conclusion) {
    text += fmt::format("# {}\n", printable(sentence));
  }
  for (const std::string& edge : verdicts.edges) {
    text += fmt::format("# Note that {}.\n", printable(edge));
  }
  return text + to_yaml(sweep.config_of(best));
}

}  // namespace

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

const Trial* best_trial(const Sweep& sweep) {
  const std::vector<const Trial*> order = ranked(sweep.trials(), sweep.options().metric);
  return !order.empty() && order.front()->result.is_sound() ? order.front() : nullptr;
}

SweepResults write_sweep_results(Sweep& sweep, std::string_view status) {
  Value summary = sweep_summary(sweep, status);
  const TrialVerdicts verdicts = judge_trials(sweep.folder(), summary);
  add_verdicts(summary, verdicts);
  write_file(sweep.folder() / "trials.csv", trials_csv(sweep, verdicts));
  write_file(sweep.folder() / "repeats.csv", repeats_csv(sweep));
  if (const Trial* best = best_trial(sweep)) {
    write_file(sweep.folder() / "best.yaml", best_config(sweep, *best, verdicts));
  }
  write_file(sweep.folder() / "summary.json", to_pretty_json(summary));
  return {summary, verdicts};
}

}  // namespace descent
