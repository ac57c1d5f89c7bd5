#include "descent/report/metric_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/config/difference.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/run/summary_file.hpp"

namespace descent {

namespace {

/// "hidden=[64] dropout=0.1", cut to what a line of a table holds.
std::string describe_settings(const Value& settings) {
  constexpr std::size_t max_length = 48;
  std::string text;
  for (const Value flat = flatten(settings); const auto& [key, value] : flat.entries()) {
    const std::string name = key.ends_with(".type") ? key.substr(0, key.rfind('.')) : key;
    const std::string pair = fmt::format("{}={}", name.substr(name.rfind('.') + 1),
                                         value.is_scalar() ? value.text() : to_json(value));
    if (!text.empty() && text.size() + pair.size() > max_length) {
      return text + " ...";
    }
    text += (text.empty() ? "" : " ") + pair;
  }
  return text.empty() ? "-" : text;
}

void add_cells(TextTable& table, const Metrics& metrics, const std::string& prefix) {
  for (std::vector<std::string>& row : table.rows) {
    const double value = value_of(metrics, prefix + row.front());
    row.push_back(std::isnan(value) ? "" : format_metric(value));
  }
}

}  // namespace

TextTable metrics_table(const Metrics& metrics, const Metrics& baseline) {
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
  if (!baseline.empty()) {
    const bool is_validated = has("validation_loss");
    table.headings.emplace_back(is_validated && has("test_loss") ? "baseline (validation)"
                                                                 : "baseline");
    add_cells(table, baseline, is_validated ? "validation_" : prefixes.back());
  }
  return table;
}

std::string describe_trained_model(const Value& saved, const Summary& summary) {
  if (summary.refitted && !lists_members(saved)) {
    return fmt::format("a refit on all rows for {} epochs", summary.best_epoch);
  }
  if (summary.members.empty()) {
    return fmt::format("{} of epoch {}", summary.is_distilled() ? "the network" : "that",
                       summary.best_epoch);
  }
  const auto used =
      std::ranges::count_if(summary.members, [](const PartSummary& one) { return one.weight > 0; });
  if (!lists_members(saved)) {
    return fmt::format("the ensemble of {} {}", used, summary.folds.empty() ? "members" : "folds");
  }
  return fmt::format("the ensemble of {} of the {} trained members{}", used, summary.members.size(),
                     summary.refitted ? ", trained again on all rows"
                     : summary.folds.empty()
                         ? ""
                         : fmt::format(", with {} folds each", summary.folds.size()));
}

std::string describe_model(const Value& saved) {
  const Summary summary = summary_from_value(saved);
  return (summary.is_distilled() ? "one distilled network, whose teacher is " : "") +
         describe_trained_model(saved, summary);
}

std::string format_threshold(const Value& threshold) {
  if (!threshold.is_map()) {
    return fmt::format("{:.4g}", threshold.number());
  }
  std::vector<std::string> parts;
  for (const auto& [label, own] : threshold.entries()) {
    parts.push_back(printable(label) + ' ' + format_threshold(own));
  }
  return join(parts);
}

bool lists_members(const Value& saved) {
  const Value* members = saved.find("members");
  return members != nullptr && !members->items().empty() &&
         members->items().front().find("settings") != nullptr;
}

TextTable metrics_table(const Value& saved) {
  const Summary summary = summary_from_value(saved);
  TextTable table = metrics_table(summary.metrics, baseline_of(saved));
  const std::vector<Metrics> each = metrics_of(summary.folds);
  if (summary.is_distilled()) {
    const std::string part =
        std::isnan(value_of(summary.teacher_metrics, "test_loss")) ? "validation" : "test";
    table.headings.push_back(fmt::format("teacher ({})", part));
    add_cells(table, summary.teacher_metrics, part + '_');
  }
  if (each.empty()) {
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

TextTable member_table(const Value& saved, std::string_view key) {
  const Summary summary = summary_from_value(saved);
  const std::vector<PartSummary>& parts = key == "folds" ? summary.folds : summary.members;
  const bool is_listed = key == "members" && lists_members(saved);
  const std::string main = headline_of(saved);
  std::vector<std::string> shown{"validation_loss", "validation_" + main};
  if (!std::isnan(value_of(parts.front().metrics, "test_" + main))) {
    shown.push_back("test_" + main);
  }
  TextTable table{{key == "folds" ? "fold" : "member", "status", "epochs", "best epoch"}};
  table.headings.insert(table.headings.end(), shown.begin(), shown.end());
  const bool has_windows = saved.at(key).items().front().find("window") != nullptr;
  if (has_windows) {
    table.headings.insert(table.headings.end(), {"judged from", "to", "training rows"});
  }
  if (is_listed) {
    table.headings.insert(table.headings.end(), {"weight", "seconds", "settings"});
  }
  for (const PartSummary& part : parts) {
    const std::size_t index = table.rows.size();
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {std::to_string(part.index + 1),
           part.stopped_early ? "stopped early" : name_of(part.status), std::to_string(part.epochs),
           part.best_epoch > 0 ? std::to_string(part.best_epoch) : "-"};
    for (const std::string& name : shown) {
      row.push_back(format_metric(value_of(part.metrics, name)));
    }
    if (has_windows) {
      const Value& window = saved.at(key).items()[index].at("window");
      row.insert(row.end(), {window.at("from").text(), window.at("to").text(),
                             window.at("train_rows").text()});
    }
    if (is_listed) {
      row.insert(row.end(),
                 {fmt::format("{:.2f}", part.weight), fmt::format("{:.1f}", part.seconds),
                  describe_settings(saved.at(key).items()[index].at("settings"))});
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
