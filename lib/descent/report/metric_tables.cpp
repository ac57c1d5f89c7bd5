#include "descent/report/metric_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace descent {

TextTable metrics_table(const Metrics& metrics) {
  const auto has = [&](const std::string& name) {
    return std::ranges::count(metrics, name, &Metric::name) > 0;
  };
  TextTable table{{"metric"}};
  std::vector<std::string> prefixes;
  for (const std::string part : {"", "train", "validation", "test"}) {
    const std::string prefix = part.empty() ? "" : part + '_';
    if (has(prefix + "loss")) {
      prefixes.push_back(prefix);
      table.headings.push_back(part.empty() ? "value" : part);
    }
  }
  for (const std::string& name : metric_names(Task::automatic)) {
    std::vector<std::string> row{name};
    for (const std::string& prefix : prefixes) {
      row.push_back(has(prefix + name) ? format_metric(value_of(metrics, prefix + name)) : "");
    }
    if (std::ranges::count(row, "") < std::ssize(prefixes)) {
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

std::string describe_model(const Summary& summary, bool has_folds) {
  if (summary.refitted) {
    return fmt::format("a refit on all rows for {} epochs", summary.best_epoch);
  }
  return summary.members.empty() ? fmt::format("that of epoch {}", summary.best_epoch)
                                 : fmt::format("the ensemble of {} {}", summary.members.size(),
                                               has_folds ? "folds" : "members");
}

TextTable metrics_table(const Summary& summary, bool has_folds) {
  TextTable table = metrics_table(summary.metrics);
  const std::vector<Metrics> each = summary.member_metrics();
  if (each.empty() || !has_folds) {
    return table;
  }
  std::ranges::replace(table.headings, "validation", "out of fold");
  table.headings.emplace_back("folds' validation");
  const Metrics mean = mean_of(each);
  const Metrics spread = spread_of(each);
  for (std::vector<std::string>& row : table.rows) {
    const std::string name = "validation_" + row.front();
    const double value = value_of(mean, name);
    row.push_back(std::isnan(value) ? "-"
                                    : fmt::format("{} ± {}", format_metric(value),
                                                  format_metric(value_of(spread, name))));
  }
  return table;
}

TextTable member_table(const std::vector<Summary>& folds, bool has_folds, Task task) {
  const std::string main = metric_names(task).at(1);
  std::vector<std::string> shown{"validation_loss", "validation_" + main};
  if (!std::isnan(value_of(folds.front().metrics, "test_" + main))) {
    shown.push_back("test_" + main);
  }
  TextTable table{{has_folds ? "fold" : "member", "status", "epochs", "best epoch"}};
  table.headings.insert(table.headings.end(), shown.begin(), shown.end());
  for (const Summary& fold : folds) {
    table.rows.push_back({std::to_string(table.rows.size() + 1),
                          fold.stopped_early ? "stopped early" : name_of(fold.status),
                          std::to_string(fold.epochs),
                          fold.best_epoch > 0 ? std::to_string(fold.best_epoch) : "-"});
    for (const std::string& name : shown) {
      table.rows.back().push_back(format_metric(value_of(fold.metrics, name)));
    }
  }
  return table;
}

TextTable confusion_table(const ConfusionMatrix& confusion,
                          const std::vector<std::string>& classes) {
  TextTable table{{"true \\ predicted"}};
  table.headings.insert(table.headings.end(), classes.begin(), classes.end());
  for (std::size_t truth = 0; truth < classes.size(); ++truth) {
    table.rows.push_back({classes[truth]});
    for (const std::int64_t count : confusion[truth]) {
      table.rows.back().push_back(std::to_string(count));
    }
  }
  return table;
}

}  // namespace descent
