#include "descent/model/metrics/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

MetricRegistry& Metric::registry() {
  const std::vector classes{Task::classification, Task::multilabel};
  const std::vector numbers{Task::regression};
  static MetricRegistry known(
      {{"loss", false, {Task::classification, Task::multilabel, Task::regression}},
       {"accuracy", true, classes},
       {"balanced_accuracy", true, {Task::classification}},
       {"macro_f1", true, classes},
       {"roc_auc", true, classes},
       {"log_loss", false, classes},
       {"average_precision", true, classes},
       {"precision", true, classes},
       {"recall", true, classes},
       {"f1", true, classes},
       {"brier", false, classes},
       {"calibration_error", false, classes},
       {"rmse", false, numbers},
       {"mae", false, numbers},
       {"r2", true, numbers},
       {"rmsle", false, numbers},
       {"pinball", false, numbers, [](const LossForm& loss) { return !loss.quantiles.empty(); }},
       {"deviance", false, numbers, [](const LossForm& loss) { return loss.deviance_power > 0; }}});
  return known;
}

MetricRegistry& MetricRegistry::add(Entry entry) {
  std::erase_if(entries_, [&](const Entry& known) {
    return known.name == entry.name && known.make_sum != nullptr;
  });
  if (find(entry.name) != nullptr) {
    throw InputError(quote(entry.name) + " is a built-in metric; give yours another name");
  }
  entries_.push_back(std::move(entry));
  return *this;
}

const MetricRegistry::Entry* MetricRegistry::find(std::string_view name) const {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    const std::string_view prefix =
        name.substr(0, name.size() - std::min(name.size(), entry.name.size()));
    return name.ends_with(entry.name) &&
           (prefix.empty() || prefix == "train_" || prefix == "validation_" || prefix == "test_");
  });
  return found != entries_.end() ? &*found : nullptr;
}

std::vector<std::string> metric_names(Task task, const std::optional<LossForm>& loss) {
  std::vector<std::string> names;
  for (const MetricRegistry::Entry& entry : Metric::registry().entries()) {
    if ((task == Task::automatic || std::ranges::count(entry.tasks, task) > 0) &&
        (!loss || entry.suits_loss == nullptr || entry.suits_loss(*loss))) {
      names.push_back(entry.name);
    }
  }
  return names;
}

bool higher_is_better(std::string_view metric) {
  const MetricRegistry::Entry* entry = Metric::registry().find(metric);
  return entry != nullptr && entry->higher_is_better;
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
