#include "descent/run/baselines.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/run/judged_rows.hpp"
#include "descent/run/run_record.hpp"

namespace descent {
namespace {

Value read_baseline_summary(const std::filesystem::path& path) {
  std::error_code absent;
  const std::filesystem::path file = is_directory(path, absent) ? path / "summary.json" : path;
  Value summary = read_json_if_present(file);
  if (summary.is_null()) {
    throw InputError(fmt::format("{}: no such file; train the baseline first", file.string()));
  }
  if (summary.find("metrics") == nullptr || summary.at("status") != "completed") {
    throw InputError(fmt::format("{} is not the summary of a completed run", file.string()));
  }
  return summary;
}

double baseline_value(const std::filesystem::path& path, const std::string& metric,
                      const Plan& plan) {
  const Value summary = read_baseline_summary(path);
  const double value = value_of(metrics_from_value(summary.at("metrics")), metric);
  if (!std::isfinite(value)) {
    throw InputError(fmt::format("{} has no {}; train the baseline with the same held-out parts",
                                 path.string(), metric));
  }
  const std::string part = metric.substr(0, metric.find('_'));
  if (const double common =
          part == "train" ? 1 : share_of_common_rows(summary, describe_judged_rows(plan), part);
      common < 0.5) {
    throw InputError(fmt::format(
        "{} was judged on mostly other rows: about {:.0f}% of the {} rows are the same. Train the "
        "baseline on this data and split. If the input columns differ, give both the same "
        "data.split_by",
        path.string(), 100 * common, part));
  }
  return value;
}

}  // namespace

Expectations read_baselines(const Plan& plan, const Value& tree) {
  Expectations expectations = plan.config.expect;
  Problems problems;
  for (auto& [metric, bounds] : expectations) {
    try {
      if (bounds.baseline) {
        bounds.baseline_value = baseline_value(*bounds.baseline, metric, plan);
      }
    } catch (const InputError& error) {
      const std::string key = fmt::format("expect.{}.baseline", metric);
      problems.add(origin_of(tree, key), key, error.what());
    }
  }
  problems.throw_if_any();
  return expectations;
}

}  // namespace descent
