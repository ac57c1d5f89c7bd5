#include "descent/report/comparison_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/compare/setting_labels.hpp"
#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/csv_writer.hpp"
#include "descent/model/metrics/metrics.hpp"

namespace descent {

namespace {

/// Without the setting that the group is named after.
std::string rest_of_label(const ComparedGroup& group) {
  std::vector<std::string> pairs = split(group.best_label, ' ');
  if (const auto named = std::ranges::find_if(
          pairs, [&](const std::string& pair) { return pair.ends_with('=' + group.name); });
      named != pairs.end()) {
    pairs.erase(named);
  }
  return join(pairs, " ");
}

}  // namespace

TextTable comparison_table(const Comparison& comparison) {
  const bool has_choices = std::ranges::any_of(
      comparison.groups, [](const ComparedGroup& group) { return group.settings > 1; });
  TextTable table{{"group", "verdict", comparison.metric, "95% interval", "runs"}};
  if (has_choices) {
    table.headings.insert(table.headings.end(), {"settings", "best setting"});
  }
  for (const ComparedGroup& group : comparison.groups) {
    table.rows.push_back(
        {group.name, name_of(group.verdict),
         std::isnan(group.mean) ? "-" : format_metric(group.mean),
         std::isnan(group.low)
             ? "-"
             : fmt::format("{} to {}", format_metric(group.low), format_metric(group.high)),
         std::to_string(group.runs.size()), std::to_string(group.settings), rest_of_label(group)});
    table.rows.back().resize(table.headings.size());
  }
  return table;
}

std::string comparison_csv(const Comparison& comparison) {
  Value keys = Value::map();
  for (const ComparedGroup& group : comparison.groups) {
    std::ranges::for_each(group.best_settings.entries(),
                          [&](const Value::Entry& entry) { keys.set(entry.key, {}); });
  }
  CsvWriter csv;
  for (const char* heading : {"name", "verdict", "mean", "low", "high", "runs", "settings"}) {
    csv.text(heading);
  }
  std::ranges::for_each(keys.entries(), [&](const Value::Entry& entry) { csv.text(entry.key); });
  csv.end_row();
  for (const ComparedGroup& group : comparison.groups) {
    csv.text(group.name);
    csv.text(name_of(group.verdict));
    for (const double number :
         {group.mean, group.low, group.high, static_cast<double>(group.runs.size()),
          static_cast<double>(group.settings)}) {
      csv.number(number);
    }
    for (const Value::Entry& entry : keys.entries()) {
      const Value* setting = group.best_settings.find(entry.key);
      csv.text(setting != nullptr ? setting_text(*setting) : "");
    }
    csv.end_row();
  }
  return csv.take();
}

Value comparison_to_value(const Comparison& comparison) {
  Value groups = Value::list();
  for (const ComparedGroup& group : comparison.groups) {
    groups.push_back(Value::map(
        {{"name", group.name},
         {"runs", group.runs.size()},
         {"mean", group.mean},
         {"low", group.low},
         {"high", group.high},
         {"verdict", name_of(group.verdict)},
         {"settings", group.settings},
         {"best", group.best_settings},
         {"folder", group.runs.empty() ? Value() : Value(std::ranges::min(group.runs).string())}}));
  }
  return Value::map({{"metric", comparison.metric},
                     {"higher_is_better", higher_is_better(comparison.metric)},
                     {"basis", comparison.basis},
                     {"groups", groups}});
}

}  // namespace descent
