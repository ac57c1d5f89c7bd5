#pragma once

#include <string>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/table/options.hpp"

namespace descent {

struct Metric {
  std::string name;
  double value = 0;
};

using Metrics = std::vector<Metric>;

/// The names of a task's metrics in the order in which they are reported: "loss", the task's main
/// one, and the rest. For `automatic`, those of all tasks. A few go with one type of loss, and all
/// of those are listed if none is given.
std::vector<std::string> metric_names(Task task, std::string_view loss = {});

/// For a name with or without a prefix such as "validation_".
bool higher_is_better(std::string_view metric);

/// NaN if there is none of that name.
double value_of(const Metrics& metrics, std::string_view name);

/// Of several runs' values of the same metrics. The spread is the sample standard deviation.
Metrics mean_of(const std::vector<Metrics>& runs);
Metrics spread_of(const std::vector<Metrics>& runs);

/// A map by name. In JSON, null stands for a number that is not finite.
Value metrics_to_value(const Metrics& metrics);
Metrics metrics_from_value(const Value& value);

/// Four significant digits, without an exponent for large numbers.
std::string format_metric(double value);
/// "train_loss 0.3121  validation_loss 0.3307".
std::string format_metrics(const Metrics& metrics);

}  // namespace descent
