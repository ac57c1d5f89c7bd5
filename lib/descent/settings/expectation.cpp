#include "descent/settings/expectation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace descent {

void Bounds::declare(Options& options) {
  options.add("min", min, "The least value that passes.").sparse();
  options.add("max", max, "The greatest value that passes.").sparse();
  options.check("min", [this] { return min || max; }, "give `min`, `max` or both");
  options.check("max", [this] { return !min || !max || *min <= *max; }, "must not be below `min`");
}

Value check_expectations(const Expectations& expectations, const Metrics& metrics) {
  Value checks = Value::map();
  for (const auto& [name, bounds] : expectations) {
    const double value = value_of(metrics, name);
    const bool met = value >= bounds.min.value_or(value) && value <= bounds.max.value_or(value);
    checks.set(name, Value::map({{"value", value},
                                 {"min", to_value(bounds.min)},
                                 {"max", to_value(bounds.max)},
                                 {"met", met}}));
  }
  return checks;
}

std::vector<std::string> missed_expectations(const Value& checks) {
  std::vector<std::string> missed;
  for (const auto& [name, check] : checks.entries()) {
    if (check.at("met").boolean()) {
      continue;
    }
    const Value& min = check.at("min");
    const double value = check.at("value").is_null() ? std::numeric_limits<double>::quiet_NaN()
                                                     : check.at("value").number();
    const bool is_low = !min.is_null() && (std::isnan(value) || value < min.number());
    missed.push_back(fmt::format("expected {} to be at {} {}, got {}", name,
                                 is_low ? "least" : "most",
                                 check.at(is_low ? "min" : "max").number(), value));
  }
  return missed;
}

}  // namespace descent
