#include "descent/sweep/trial.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace descent {

std::vector<std::string> choice_names(TrialStatus) {
  return {"completed", "pruned", "diverged", "failed", "paused", "waiting"};
}

Value TrialResult::to_value() const {
  return Value::map({{"status", name_of(status)},
                     {"metrics", metrics_to_value(metrics)},
                     {"spread", spread},
                     {"epochs", epochs},
                     {"message", message}});
}

TrialResult TrialResult::from_value(const Value& value) {
  TrialResult result{.status = descent::from_value<TrialStatus>(value.at("status")),
                     .metrics = metrics_from_value(value.at("metrics")),
                     .epochs = value.at("epochs").integer(),
                     .message = value.at("message").text()};
  if (value.at("spread").is_number()) {
    result.spread = value.at("spread").number();
  }
  return result;
}

double Trial::badness(const std::string& metric) const {
  const double value = value_of(result.metrics, metric);
  if (!result.is_sound() || std::isnan(value)) {
    return std::numeric_limits<double>::infinity();
  }
  return higher_is_better(metric) ? -value : value;
}

std::vector<const Trial*> ranked(const std::vector<Trial>& trials, const std::string& metric) {
  std::vector<const Trial*> order;
  for (const Trial& trial : trials) {
    if (trial.result.status != TrialStatus::waiting) {
      order.push_back(&trial);
    }
  }
  std::ranges::sort(order, {}, [&](const Trial* trial) {
    const TrialResult& result = trial->result;
    const bool is_whole = result.status == TrialStatus::completed;
    const std::int64_t reach = result.is_sound() && !is_whole ? result.epochs : 0;
    return std::tuple(!is_whole, -reach, trial->badness(metric), trial->number);
  });
  return order;
}

}  // namespace descent
