#include "descent/settings/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/text.hpp"
#include "descent/io/cells/number.hpp"

namespace descent {
namespace {

Bounds narrowed_by_baseline(const std::string& metric, Bounds bounds) {
  if (!bounds.baseline_value) {
    return bounds;
  }
  const double value = *bounds.baseline_value;
  const double slack = bounds.within.value_or(Tolerance()).around(value);
  if (higher_is_better(metric)) {
    bounds.min = std::max(bounds.min.value_or(-HUGE_VAL), value - slack);
  } else {
    bounds.max = std::min(bounds.max.value_or(HUGE_VAL), value + slack);
  }
  return bounds;
}

}  // namespace

void Codec<Tolerance>::read(const Value& value, Tolerance& target, const Place& place) {
  std::optional<double> amount = value.is_number() ? std::optional(value.number()) : std::nullopt;
  target.is_percent = value.is_text() && value.text().ends_with('%');
  if (target.is_percent) {
    amount = parse_number(trim(value.text().substr(0, value.text().size() - 1)));
  }
  if (!amount || !std::isfinite(*amount) || *amount < 0) {
    place.report(value,
                 "expected an amount of at least 0, such as 0.01 or 2%; got " + value.describe());
    return;
  }
  target.amount = *amount;
}

Value Codec<Tolerance>::write(const Tolerance& source) {
  return source.is_percent ? Value(fmt::format("{}%", source.amount)) : Value(source.amount);
}

Value Codec<Tolerance>::schema(const Tolerance&) {
  return any_of({Value::map({{"type", "number"}, {"minimum", 0}}),
                 Value::map({{"type", "string"}, {"pattern", "^[0-9.]+ *%$"}})});
}

void Bounds::declare(Options& options) {
  options.add("min", min, "The least value that passes.").sparse();
  options.add("max", max, "The greatest value that passes.").sparse();
  options
      .add("baseline", baseline,
           "A run folder or its summary.json; the metric must be no worse than there.")
      .sparse();
  options
      .add("within", within,
           "How much worse than the baseline still passes: an amount, or a share such as `2%`.")
      .sparse();
  options.check(
      "min", [this] { return min || max || baseline || within; },
      "give `min`, `max` or `baseline`");
  options.check("max", [this] { return !min || !max || *min <= *max; }, "must not be below `min`");
  options.check("within", [this] { return !within || baseline; }, "needs a `baseline`");
}

Value check_expectations(const Expectations& expectations, const Metrics& metrics) {
  Value checks = Value::map();
  for (const auto& [name, given] : expectations) {
    const Bounds bounds = narrowed_by_baseline(name, given);
    if (!bounds.min && !bounds.max) {
      continue;
    }
    const double value = value_of(metrics, name);
    const bool met = value >= bounds.min.value_or(value) && value <= bounds.max.value_or(value);
    Value& check = checks.set(name, Value::map({{"value", value},
                                                {"min", to_value(bounds.min)},
                                                {"max", to_value(bounds.max)},
                                                {"met", met}}));
    if (bounds.baseline_value) {
      check.set("baseline", *bounds.baseline_value);
    }
  }
  return checks;
}

std::string describe_check(const std::string& metric, const Value& check) {
  const Value& min = check.at("min");
  const Value& max = check.at("max");
  const double value = check.at("value").is_null() ? std::nan("") : check.at("value").number();
  const bool is_low =
      !min.is_null() && (max.is_null() || std::isnan(value) || value < min.number());
  const Value* baseline = check.find("baseline");
  return fmt::format(
      "expected {} to be at {} {}, got {}{}", metric, is_low ? "least" : "most",
      (is_low ? min : max).number(), value,
      baseline != nullptr ? fmt::format("; the baseline has {}", baseline->number()) : "");
}

std::vector<std::string> missed_expectations(const Value& checks) {
  std::vector<std::string> missed;
  for (const auto& [name, check] : checks.entries()) {
    if (!check.at("met").boolean()) {
      missed.push_back(describe_check(name, check));
    }
  }
  return missed;
}

std::string why_impossible(const std::string& metric, const Bounds& bounds) {
  if (bounds.min > 1 && (higher_is_better(metric) || metric.ends_with("calibration_error"))) {
    return fmt::format("{} is at most 1, so it cannot reach {}; write a share such as 0.95", metric,
                       *bounds.min);
  }
  // The loss of a count leaves out a constant, and so may be negative.
  const bool may_be_negative =
      metric.ends_with("r2") || (metric.ends_with("_loss") && !metric.ends_with("log_loss"));
  if (bounds.max.value_or(0) < 0 && !may_be_negative) {
    return fmt::format("{} is never below 0, so it cannot be at most {}", metric, *bounds.max);
  }
  return {};
}

}  // namespace descent
