#include "descent/report/metric_tables.hpp"

#include <algorithm>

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
