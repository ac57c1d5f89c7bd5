#include "descent/model/metrics/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "descent/core/text.hpp"

namespace descent {

std::vector<std::string> metric_names(Task task, std::string_view loss) {
  std::vector<std::string> names{"loss"};
  const auto add_if = [&](bool fits, std::initializer_list<std::string> more) {
    names.insert(names.end(), more.begin(), fits ? more.end() : more.begin());
  };
  const bool has_classes = task != Task::regression;
  const bool has_numbers = task == Task::regression || task == Task::automatic;
  add_if(has_classes, {"accuracy"});
  add_if(has_classes && task != Task::multilabel, {"balanced_accuracy"});
  add_if(has_classes, {"macro_f1", "roc_auc", "log_loss", "average_precision", "precision",
                       "recall", "f1", "brier", "calibration_error"});
  add_if(has_numbers, {"rmse", "mae", "r2", "rmsle"});
  add_if(has_numbers && (loss.empty() || loss == "quantile"), {"pinball"});
  add_if(has_numbers && (loss.empty() || loss == "poisson" || loss == "tweedie"), {"deviance"});
  return names;
}

bool higher_is_better(std::string_view metric) {
  return std::ranges::any_of(std::array{"accuracy", "f1", "auc", "r2", "precision", "recall"},
                             [&](const char* end) { return metric.ends_with(end); });
}

double value_of(const Metrics& metrics, std::string_view name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? std::numeric_limits<double>::quiet_NaN() : found->value;
}

Metrics mean_of(const std::vector<Metrics>& runs) {
  Metrics means = runs.at(0);
  for (Metric& mean : means) {
    mean.value = 0;
    for (const Metrics& run : runs) {
      mean.value += value_of(run, mean.name);
    }
    mean.value /= static_cast<double>(runs.size());
  }
  return means;
}

Metrics spread_of(const std::vector<Metrics>& runs) {
  Metrics spreads = mean_of(runs);
  for (Metric& metric : spreads) {
    double squares = 0;
    for (const Metrics& run : runs) {
      squares += std::pow(value_of(run, metric.name) - metric.value, 2);
    }
    metric.value = std::sqrt(squares / static_cast<double>(runs.size() - 1));
  }
  return spreads;
}

Value metrics_to_value(const Metrics& metrics) {
  Value map = Value::map();
  for (const auto& [name, value] : metrics) {
    map.set(name, value);
  }
  return map;
}

Metrics metrics_from_value(const Value& value) {
  Metrics metrics;
  for (const auto& [name, number] : value.entries()) {
    metrics.push_back(
        {name, number.is_null() ? std::numeric_limits<double>::quiet_NaN() : number.number()});
  }
  return metrics;
}

std::string format_metric(double value) {
  if (std::isnan(value)) {
    return "-";
  }
  const bool is_large = std::abs(value) >= 1000 && std::abs(value) < 1e9;
  return is_large ? fmt::format("{:.0f}", value) : fmt::format("{:#.4g}", value);
}

std::string format_metrics(const Metrics& metrics) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : metrics) {
    parts.push_back(name + ' ' + format_metric(value));
  }
  return join(parts, "  ");
}

}  // namespace descent
