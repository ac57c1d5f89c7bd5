#include "descent/run/baselines.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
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
    throw InputError(
        fmt::format("{} is not the summary of a completed run; name one, or one trial of a sweep",
                    file.string()));
  }
  return summary;
}

void refuse_own_folder(const std::filesystem::path& baseline, const std::filesystem::path& out) {
  std::error_code absent;
  if (equivalent(baseline, out, absent) || equivalent(baseline, out / "summary.json", absent)) {
    throw InputError("this run would replace its own baseline; choose another --out");
  }
}

double baseline_value(const std::filesystem::path& path, const std::string& metric,
                      const Plan& plan) {
  const Value summary = read_baseline_summary(path);
  const double value = value_of(metrics_from_value(summary.at("metrics")), metric);
  if (!std::isfinite(value)) {
    throw InputError(fmt::format("{} has no {}; train the baseline with the same held-out parts",
                                 path.string(), metric));
  }
  const Value own = describe_judged_rows(plan);
  if (const Value* loss = summary.find("loss");
      is_own_loss(metric) && loss != nullptr && *loss != own.at("loss")) {
    throw InputError(
        fmt::format("{} has the loss {}, which measures something else than this run's; gate on "
                    "another metric, such as validation_{}",
                    path.string(), to_json(*loss), own.at("headline").text()));
  }
  const std::string part = metric.substr(0, metric.find('_'));
  if (const double common = part == "train" ? 1 : share_of_common_rows(summary, own, part);
      common < 0.5) {
    throw InputError(fmt::format(
        "{} was judged on mostly other rows: about {:.0f}% of the {} rows are the same. {}",
        path.string(), 100 * common, part, advice_on_rows(summary, own)));
  }
  return value;
}

}  // namespace

Expectations read_baselines(const Plan& plan, const Value& tree, const std::filesystem::path& out) {
  Expectations expectations = plan.config.expect;
  Problems problems;
  for (auto& [metric, bounds] : expectations) {
    try {
      if (bounds.baseline) {
        refuse_own_folder(*bounds.baseline, out);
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
