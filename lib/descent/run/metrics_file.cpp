#include "descent/run/metrics_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/text.hpp"
#include "descent/settings/config_checks.hpp"

namespace descent {
namespace {

std::vector<std::string> metric_columns(const Plan& plan) {
  if (plan.row_counts().validation == 0) {
    return {"train_loss", "validation_loss"};
  }
  std::vector<std::string> names = epoch_metric_names(plan.config.data.task, plan.config.loss);
  if (plan.first().calibrates()) {
    names.insert(names.end(), {"validation_calibrated_loss", "temperature"});
  }
  return names;
}

}  // namespace

MetricsFile::MetricsFile(const std::filesystem::path& path, const Plan& plan,
                         const std::vector<EpochRow>& history)
    : metrics_(metric_columns(plan)), file_(path, text_of(history)) {}

std::string MetricsFile::line_of(const EpochRow& row) const {
  std::string line = fmt::format("{},{},{},", row.epoch, row.step, row.learning_rate);
  for (const std::string& name : metrics_) {
    const double value = value_of(row.metrics, name);
    line += (std::isfinite(value) ? format_number(value) : "") + ',';
  }
  return line + fmt::format("{:.6g}\n", row.seconds);
}

std::string MetricsFile::text_of(const std::vector<EpochRow>& history) const {
  std::string text = fmt::format("epoch,step,learning_rate,{},seconds\n", join(metrics_, ","));
  for (const EpochRow& row : history) {
    text += line_of(row);
  }
  return text;
}

}  // namespace descent
