#include "descent/train/expectation.hpp"

#include <fmt/format.h>

#include <cmath>

namespace descent {

void Bounds::declare(Options& options) {
  options.add("min", min, "The least value that passes.").sparse();
  options.add("max", max, "The greatest value that passes.").sparse();
  options.check("min", [this] { return min || max; }, "give `min`, `max` or both");
  options.check("max", [this] { return !min || !max || *min <= *max; }, "must not be below `min`");
}

std::vector<std::string> missed_expectations(const Expectations& expectations,
                                             const Metrics& metrics) {
  std::vector<std::string> missed;
  for (const auto& [name, bounds] : expectations) {
    const double value = value_of(metrics, name);
    if (bounds.min && (std::isnan(value) || value < *bounds.min)) {
      missed.push_back(
          fmt::format("expected {} to be at least {}, got {}", name, *bounds.min, value));
    }
    if (bounds.max && (std::isnan(value) || value > *bounds.max)) {
      missed.push_back(
          fmt::format("expected {} to be at most {}, got {}", name, *bounds.max, value));
    }
  }
  return missed;
}

}  // namespace descent
