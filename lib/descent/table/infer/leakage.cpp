#include "descent/table/infer/leakage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"

// Rows are sorted by one input. If that input gives the target, neighbours have nearly the same
// target. This is the error of a nearest-neighbour prediction, relative to that of a random guess.
namespace descent {
namespace {

struct SampledRow {
  std::span<const float> cells;
  /// Its class, or the rank of its target.
  double label = 0;
};

/// Some rows that have the target, in random order. Each class has about as many, so that a rare
/// class counts too.
std::vector<SampledRow> sample_rows(const Column& target, bool are_classes,
                                    std::span<const float> cells, std::size_t width) {
  const std::size_t rows = cells.size() / width;
  // An odd step does not fall in with pairs of rows.
  const std::size_t step = rows / 50'000 | 1U;
  const auto class_of = [&](std::size_t row) {
    const float cell = cells[row * width + target.slot];
    return are_classes && !std::isnan(cell) ? static_cast<std::size_t>(cell) : 0;
  };
  std::vector<std::size_t> counts(std::max<std::size_t>(target.categories.size(), 2));
  for (std::size_t row = 0; row < rows; row += step) {
    ++counts[class_of(row)];
  }
  const std::size_t most = std::clamp<std::size_t>(50'000 / width, 100, 1000);
  const std::size_t each = most / (are_classes ? counts.size() : 1) + 1;
  std::vector<std::size_t> credits(counts.size());
  std::vector<SampledRow> sample;
  for (std::size_t row = 0; row < rows; row += step) {
    if (const std::size_t own = class_of(row); (credits[own] += each) >= counts[own]) {
      credits[own] -= counts[own];
      sample.push_back({cells.subspan(row * width, width), cells[row * width + target.slot]});
    }
  }
  std::erase_if(sample, [](const SampledRow& row) { return std::isnan(row.label); });
  Random(0, "leakage").shuffle(std::span(sample));
  return sample;
}

/// So that a few outliers do not decide. Equal targets share a rank.
void replace_labels_by_ranks(std::vector<SampledRow>& sample) {
  std::vector<double> sorted(sample.size());
  std::ranges::transform(sample, sorted.begin(), &SampledRow::label);
  std::ranges::sort(sorted);
  for (SampledRow& row : sample) {
    const auto equal = std::ranges::equal_range(sorted, row.label);
    row.label =
        static_cast<double>((equal.begin() - sorted.begin()) + (equal.end() - sorted.begin()));
  }
}

double error_of_neighbours(const std::vector<SampledRow>& rows, bool are_classes) {
  double error = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double difference = rows[i].label - rows[i - 1].label;
    error += are_classes ? static_cast<double>(difference != 0) : difference * difference;
  }
  return error;
}

std::vector<SampledRow> sorted_by(const Column& input, const std::vector<SampledRow>& sample) {
  std::vector<std::pair<double, std::size_t>> keys;
  for (const SampledRow& row : sample) {
    const double value = input.value_in(row.cells);
    // Categories are numbered in the file's order, which may follow the target.
    const double key = std::isnan(value)        ? HUGE_VAL
                       : input.has_categories() ? std::fmod(value * 0.6180339887498949, 1)
                                                : value;
    keys.emplace_back(key, keys.size());
  }
  std::ranges::sort(keys);
  std::vector<SampledRow> sorted(sample.size());
  std::ranges::transform(keys, sorted.begin(), [&](const auto& key) { return sample[key.second]; });
  return sorted;
}

void mark_inputs_that_give(const Column& target, Schema& schema, std::span<const float> cells) {
  constexpr double tolerated_share = 0.01;
  constexpr double min_errors = 25;
  const bool are_classes = schema.task != Task::regression;
  std::vector<SampledRow> sample = sample_rows(target, are_classes, cells, schema.width());
  are_classes ? void() : replace_labels_by_ranks(sample);
  const double by_chance = error_of_neighbours(sample, are_classes);
  // Even a copy of the target changes between neighbours where one class ends.
  const double unavoidable =
      are_classes ? std::max(static_cast<double>(target.categories.size()) - 1, 1.0) : 0;
  if (static_cast<double>(sample.size()) < 2 * min_errors ||
      by_chance < min_errors + 2 * unavoidable) {
    return;
  }
  const auto gives_target = [&](const Column& input) {
    std::vector<SampledRow> sorted = sorted_by(input, sample);
    if (error_of_neighbours(sorted, are_classes) <= unavoidable + tolerated_share * by_chance) {
      return true;
    }
    // A copy of the target may have gaps.
    std::erase_if(sorted, [&](const SampledRow& row) { return std::isnan(row.cells[input.slot]); });
    return !are_classes && 2 * sorted.size() > sample.size() && sorted.size() < sample.size() &&
           error_of_neighbours(sorted, are_classes) <= tolerated_share * by_chance / 2;
  };
  for (Column& input : schema.columns) {
    if (input.is_input() && !input.is_also_input && gives_target(input)) {
      input.gives_target_away = true;
    }
  }
}

}  // namespace

void find_leaking_inputs(Schema& schema, std::span<const float> cells, Log& log) {
  constexpr std::size_t max_targets = 4;
  std::ranges::for_each(schema.columns, [](Column& column) { column.gives_target_away = false; });
  // A model of one input is meant to get the target from that.
  if (std::ranges::count_if(schema.columns, &Column::is_input) < 2) {
    return;
  }
  for (std::size_t i = 0; i < std::min(schema.targets.size(), max_targets); ++i) {
    mark_inputs_that_give(*std::ranges::find(schema.columns, schema.targets[i], &Column::name),
                          schema, cells);
  }
  for (std::size_t warnings_left = 10; Column & column : schema.columns) {
    column.note += column.gives_target_away ? "; it alone gives the target away" : "";
    if (column.gives_target_away && warnings_left > 0) {
      --warnings_left;
      log.warn(
          fmt::format("column {} alone gives the target away; if it is only known once the target "
                      "is, list it in data.ignore, or the scores will flatter the model",
                      quote(column.name)));
    }
  }
}

}  // namespace descent
