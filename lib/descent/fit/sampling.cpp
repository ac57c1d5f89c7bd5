#include "descent/fit/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/nn/network.hpp"
#include "descent/settings/preset.hpp"

namespace descent {
namespace {

// The nominal costs are seconds on one core of an ordinary processor.

/// From one held-out row passing through one network, its loss and its metrics.
double seconds_to_score(double weights, std::size_t outputs) {
  return 3e-7 + 3e-11 * weights + 5e-8 * static_cast<double>(outputs);
}

/// Each held-out row passes so often through each member after the member's last step.
constexpr double closing_passes = 6;
constexpr std::int64_t min_scored_rows = 400;

std::size_t count_outputs(const Table& table) {
  return std::max(table.targets().size(), table.targets().front()->categories.size());
}

/// Each of the two phases may take this share of the limit.
constexpr double share_of_limit = 0.15;

std::optional<std::int64_t> affordable_validation_rows(const Outline& outline, double limit) {
  const Table& table = *outline.table;
  const TableShape shape = shape_of(table, {});
  // A category is taken to cost as much as a number.
  const RowShape rows{.numbers = shape.numbers + shape.categories,
                      .categories = {},
                      .targets = 1,
                      .outputs = count_outputs(table)};
  double seconds = 0;
  // A limit that is short enough to ask for a sample leaves time for only the first members.
  for (const Config& member : outline.members | std::views::take(4)) {
    seconds += closing_passes *
               seconds_to_score(Network(member.run.model.architecture, rows).parameter_count(),
                                rows.outputs);
  }
  const double affordable = std::max<double>(share_of_limit * limit / seconds, min_scored_rows);
  const std::vector<Split>& splits = outline.partition->splits;
  const auto folds = static_cast<std::size_t>(outline.config.run.train.folds.value_or(1));
  // A sample of most of the rows would save too little.
  return 1.5 * affordable < static_cast<double>(splits.front().validation.size() * folds)
             ? std::optional(static_cast<std::int64_t>(affordable))
             : std::nullopt;
}

double bytes_of_text(const Table& table, const Column& column) {
  double bytes = 0;
  for (std::size_t row = 0; row < table.file_rows().train; ++row) {
    bytes += static_cast<double>(table.text_in(column, table.row(row)).size());
  }
  return bytes;
}

std::optional<std::int64_t> affordable_text_bytes(const Outline& outline, double limit) {
  constexpr double min_bytes = 100'000;
  const Table& table = *outline.table;
  // Members with the same options share their encoders.
  std::map<std::string, const DataOptions*> kinds;
  for (const Config& member : outline.members) {
    kinds.emplace(to_json(to_value(member.run.data)), &member.run.data);
  }
  const double outputs = count_outputs(table) <= 16 ? static_cast<double>(count_outputs(table)) : 0;
  double seconds_per_byte = 0;
  for (const DataOptions* data : kinds | std::views::values) {
    seconds_per_byte += 1e-7 + 4e-9 * static_cast<double>(data->text_components) +
                        (data->text_target_encoding ? 1e-7 + 2.5e-8 * outputs : 0);
  }
  const auto encoders = static_cast<double>(outline.config.run.train.folds.value_or(1) +
                                            (outline.config.run.train.refit ? 1 : 0));
  const std::vector<const Column*> texts = table.select(Role::input, ColumnKind::text);
  double longest = 0;
  for (const Column* column : texts) {
    longest = std::max(longest, bytes_of_text(table, *column));
  }
  const double affordable = std::max(
      share_of_limit * limit / (seconds_per_byte * encoders * static_cast<double>(texts.size())),
      min_bytes);
  return 1.5 * affordable < std::min<double>(longest, DataOptions::usual_text_bytes)
             ? std::optional(static_cast<std::int64_t>(affordable))
             : std::nullopt;
}

SampleSizes sizes_for(const Outline& outline) {
  const Config& config = outline.config;
  if (config.sample_sizes) {
    return *config.sample_sizes;
  }
  const std::optional<double> limit = config.run.train.time_limit;
  if (!limit || config.run.data.format < current_format) {
    return {};
  }
  return {affordable_text_bytes(outline, *limit), affordable_validation_rows(outline, *limit)};
}

}  // namespace

void choose_sample_sizes(Outline& outline, Log& log) {
  const SampleSizes sizes = sizes_for(outline);
  DataOptions& data = outline.config.run.data;
  if (sizes.text_bytes && !data.max_text_bytes) {
    data.max_text_bytes = sizes.text_bytes;
    log.info(
        fmt::format("to keep the time limit, text encoders are fitted on {} of each column's text "
                    "(data.max_text_bytes overrides this)",
                    format_bytes(static_cast<double>(*sizes.text_bytes))));
  }
  if (sizes.validation_rows && !data.max_validation_rows) {
    data.max_validation_rows = sizes.validation_rows;
    log.info(
        fmt::format("to keep the time limit, only {} of the validation rows are scored "
                    "(data.max_validation_rows overrides this)",
                    *sizes.validation_rows));
  }
  for (Config& member : outline.members) {
    member.run.data.max_text_bytes = data.max_text_bytes;
    member.run.data.max_validation_rows = data.max_validation_rows;
  }
}

std::size_t rows_scored_in_a_moment(const Plan& plan) {
  constexpr double moment = 0.5;
  double seconds = 0;
  for (std::size_t member = 0; member < plan.members.size(); ++member) {
    seconds += closing_passes * seconds_to_score(plan.networks_of(member).front().weight_count,
                                                 count_outputs(plan.table()));
  }
  return static_cast<std::size_t>(std::max<double>(moment / seconds, min_scored_rows));
}

}  // namespace descent
