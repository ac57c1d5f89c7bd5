#include "descent/report/effect_curves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "descent/io/cells/date.hpp"
#include "descent/model/batch_predictor.hpp"
#include "descent/model/explain/background.hpp"

namespace descent {
namespace {

constexpr std::size_t max_effect_curves = 6;
constexpr std::size_t max_curve_categories = 8;
constexpr std::size_t max_curve_outputs = 4;

/// A report is passed on, so it shows no cell exactly. This keeps a hundredth of the range.
double rounded_within(double value, double range) {
  const double step = std::pow(10, std::floor(std::log10(range / 100)));
  return range > 0 ? std::round(value / step) * step : value;
}

/// Gives the curve its values, which are those of the histogram's bins, and returns their cells.
std::vector<float> choose_curve_values(const Histogram& histogram, const Column& column,
                                       Importance::Curve& curve) {
  std::vector<float> cells;
  for (const std::string& name :
       histogram.bins.categories | std::views::take(max_curve_categories)) {
    curve.categories.push_back(name);
    cells.push_back(
        static_cast<float>(std::ranges::find(column.categories, name) - column.categories.begin()));
  }
  for (const double median : histogram.medians) {
    const double range = histogram.medians.back() - histogram.medians.front();
    const double value = curve.is_date ? median : rounded_within(median + column.offset, range);
    curve.numbers.push_back(curve.is_date ? value * seconds_per_day : value);
    cells.push_back(static_cast<float>(curve.is_date ? value : value - column.offset));
  }
  return cells;
}

/// The outputs that are drawn: the positive class, or the first few classes, labels or targets.
std::vector<std::size_t> drawn_outputs(const OutputHead& head, std::vector<std::string>& names) {
  const OutputEncoding& encoding = head.encoding();
  const std::size_t count = head.has_label() ? encoding.outputs() : encoding.targets.size();
  std::vector<std::size_t> outputs;
  for (std::size_t i = 0; i < std::min(count, max_curve_outputs); ++i) {
    if (encoding.classes.size() != 2 || i == encoding.positive) {
      outputs.push_back(head.has_label() ? i : head.output_of(i));
      names.push_back(head.has_label() ? "probability of " + head.names()[i]
                                       : "predicted " + encoding.targets[i].name);
    }
  }
  return outputs;
}

}  // namespace

void add_effect_curves(const Model& model, const Table& table, const Rows& rows,
                       Importance& importance) {
  const std::vector<std::size_t> outputs = drawn_outputs(model.output_head(), importance.outputs);
  EditableTable changed(table, rows.size());
  ThreadPool pool(table.threads());
  BatchPredictor predictor(model, changed.table(), pool);
  for (const Importance::Effect& effect : importance.effects) {
    const Column& column = table.at(effect.column);
    const auto histogram = std::ranges::find_if(
        model.histograms, [&](const Histogram& one) { return one.bins.column == column.name; });
    if (importance.curves.size() == max_effect_curves || effect.loss_increase <= 0 ||
        histogram == model.histograms.end() || column.kind == ColumnKind::text) {
      continue;
    }
    Importance::Curve curve{column.name, column.kind == ColumnKind::date};
    const std::vector<float> cells = choose_curve_values(*histogram, column, curve);
    curve.means.assign(outputs.size(), std::vector<double>(cells.size()));
    for (std::size_t point = 0; point < cells.size(); ++point) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        changed.set_row(i, table, rows[i]);
        changed.row(i)[column.slot] = cells[point];
      }
      predictor.for_rows(consecutive_rows(0, rows.size()), [&](std::size_t, auto values) {
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          curve.means[i][point] += values[outputs[i]] / static_cast<double>(rows.size());
        }
      });
    }
    if (cells.size() > 1 && std::isfinite(curve.means.front().front())) {
      importance.curves.push_back(std::move(curve));
    }
  }
}

}  // namespace descent
