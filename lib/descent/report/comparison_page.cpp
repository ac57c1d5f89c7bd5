#include "descent/report/comparison_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/config/difference.hpp"
#include "descent/model/metrics.hpp"
#include "descent/report/page.hpp"

namespace descent {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) {
    names.push_back(name);
  }
}

Metrics saved_metrics(const RunRecord& run) {
  return run.summary.is_null() ? Metrics() : metrics_from_value(run.summary.at("metrics"));
}

TextTable results_table(const std::vector<RunRecord>& runs) {
  std::vector<std::string> names;
  for (const RunRecord& run : runs) {
    for (const Metric& metric : saved_metrics(run)) {
      add_once(names, metric.name);
    }
  }
  TextTable table{{"run", "status", "epochs", "best epoch"}};
  table.headings.insert(table.headings.end(), names.begin(), names.end());
  for (const RunRecord& run : runs) {
    table.rows.push_back({run.name, run.status(), std::to_string(run.curves["epoch"].size()),
                          run.best_epoch() > 0 ? std::to_string(run.best_epoch()) : "-"});
    const Metrics metrics = saved_metrics(run);
    for (const std::string& name : names) {
      const double value = value_of(metrics, name);
      table.rows.back().push_back(std::isnan(value) ? "-" : format_metric(value));
    }
  }
  return table;
}

TextTable differing_settings(const std::vector<RunRecord>& runs) {
  TextTable table{{"setting"}};
  std::vector<std::string> keys;
  for (const RunRecord& run : runs) {
    table.headings.push_back(run.name);
    for (const Difference& difference : differences(runs.front().config, run.config)) {
      add_once(keys, difference.key);
    }
  }
  for (const std::string& key : keys) {
    table.rows.push_back({key});
  }
  for (const RunRecord& run : runs) {
    const Value settings = flatten(without_folders(run.config));
    for (std::vector<std::string>& row : table.rows) {
      const Value* setting = settings.find(row.front());
      row.push_back(format_setting(setting != nullptr ? *setting : Value()));
    }
  }
  return table;
}

std::vector<Chart> overlaid_charts(const std::vector<RunRecord>& runs) {
  std::vector<std::string> names{"validation_loss", "train_loss"};
  for (const RunRecord& run : runs) {
    for (const std::string& name : run.curves.scores()) {
      add_once(names, name);
    }
  }
  names.emplace_back("learning_rate");
  std::vector<Chart> charts;
  for (const std::string& name : names) {
    charts.push_back({.title = curve_title(name)});
    for (std::size_t i = 0; i < runs.size(); ++i) {
      charts.back().series.push_back(epoch_series(runs[i].name, runs[i].curves[name], i));
    }
  }
  return charts;
}

}  // namespace

std::string comparison_page(const std::vector<RunRecord>& runs) {
  Page page(fmt::format("{} runs compared", runs.size()),
            "The metrics in the table are those of each run's saved model.");
  page.add_table(results_table(runs));
  const TextTable settings = differing_settings(runs);
  page.add_section("Settings that differ",
                   settings.rows.empty() ? "None: the runs have the same config." : "");
  if (!settings.rows.empty()) {
    page.add_table(settings);
  }
  page.add_section("Epochs");
  page.add_charts(overlaid_charts(runs));
  return page.html();
}

}  // namespace descent
