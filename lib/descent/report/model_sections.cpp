#include "descent/report/model_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "descent/core/text.hpp"
#include "descent/model/metrics/accumulators.hpp"
#include "descent/report/metric_tables.hpp"
#include "descent/report/run_charts.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/config.hpp"

namespace descent {
namespace {

/// For classes too many for a matrix.
TextTable commonest_mistakes(const ConfusionMatrix& confusion,
                             const std::vector<std::string>& classes) {
  constexpr std::size_t max_shown = 30;
  std::vector<std::tuple<std::int64_t, std::size_t, std::size_t>> mistakes;
  for (std::size_t truth = 0; truth < classes.size(); ++truth) {
    for (std::size_t guess = 0; guess < classes.size(); ++guess) {
      if (guess != truth && confusion[truth][guess] > 0) {
        mistakes.emplace_back(confusion[truth][guess], truth, guess);
      }
    }
  }
  std::ranges::sort(mistakes, std::greater());
  mistakes.resize(std::min(mistakes.size(), max_shown));
  TextTable table{{"true", "predicted", "rows"}};
  for (const auto& [count, truth, guess] : mistakes) {
    table.rows.push_back({classes[truth], classes[guess], std::to_string(count)});
  }
  return table;
}

void add_confusion(Page& page, const Value& fit, const std::string& caption) {
  constexpr std::size_t max_classes = 40;
  const auto classes = from_value<std::vector<std::string>>(fit.at("classes"));
  const auto confusion = from_value<ConfusionMatrix>(fit.at("confusion"));
  const auto fits = [&](const auto& counts) { return counts.size() == classes.size(); };
  if (!fits(confusion) || !std::ranges::all_of(confusion, fits)) {
    throw InputError("the confusion matrix does not fit the classes");
  }
  if (classes.size() <= max_classes) {
    page.add_section("Confusion matrix", caption);
    page.add_matrix(confusion_table(confusion, classes));
  } else {
    page.add_section("Commonest mistakes", caption);
    page.add_table(commonest_mistakes(confusion, classes), 2);
  }
}

/// Small wiggles do not count against a direction.
std::string direction_of(const Importance::Curve& curve) {
  if (curve.means.size() > 1) {
    return "see its curves";
  }
  const std::vector<double>& means = curve.means.front();
  if (!curve.categories.empty()) {
    return "highest for " +
           shortened(curve.categories[std::ranges::max_element(means) - means.begin()], 24);
  }
  double travelled = 0;
  for (std::size_t i = 1; i < means.size(); ++i) {
    travelled += std::abs(means[i] - means[i - 1]);
  }
  const double change = means.back() - means.front();
  return std::abs(change) <= 0.75 * travelled ? "goes up and down"
                                              : (change > 0 ? "rises" : "falls");
}

Chart effect_chart(const Importance::Curve& curve, const std::vector<std::string>& outputs) {
  Chart chart{.title = curve.column,
              .caption = outputs.size() == 1 ? "The mean " + outputs.front() + '.' : "",
              .x_label = curve.column,
              .x_scale = curve.is_date ? Scale::time : Scale::linear,
              .categories = curve.categories};
  std::vector<double> places(curve.categories.size());
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t i = 0; i < std::min(curve.means.size(), outputs.size()); ++i) {
    chart.series.push_back({.name = outputs[i],
                            .x = places.empty() ? curve.numbers : places,
                            .y = curve.means[i],
                            .style = places.empty() ? Series::Style::line : Series::Style::dots,
                            .colour = i});
  }
  return chart;
}

TextTable importance_table(const Importance& importance, const Value* declared) {
  const bool has_spread = importance.shuffles > 1;
  // A page that nobody asked for shows only the first of many columns.
  const std::size_t most = has_spread ? importance.effects.size() : 30;
  TextTable table{{"column", "increase in loss", "as it grows, the prediction",
                   "change in " + importance.metric}};
  table.headings.resize(has_spread ? 5 : 4, "standard deviation");
  for (const Importance::Effect& effect : importance.effects | std::views::take(most)) {
    const auto curve =
        std::ranges::find(importance.curves, effect.column, &Importance::Curve::column);
    std::string direction = curve != importance.curves.end() ? direction_of(*curve) : "";
    if (const Value* own = declared != nullptr ? declared->find(effect.column) : nullptr;
        own != nullptr && *own != "none") {
      direction = *own == "increasing" ? "never falls (declared)" : "never rises (declared)";
    }
    table.rows.push_back({effect.column, format_metric(effect.loss_increase), direction,
                          format_metric(effect.metric_change), format_metric(effect.spread)});
    table.rows.back().resize(table.headings.size());
  }
  return table;
}

void add_thresholds(Page& page, const Value& thresholds, const RunRecord& run,
                    const std::string& caption) {
  const Value* costs = setting_in(run.config, "decision", "costs");
  const auto cost = from_value<DecisionCosts>(costs != nullptr ? *costs : Value());
  const Value* saved = run.summary.find("threshold");
  const double chosen = saved != nullptr && saved->is_number() ? saved->number() : NAN;
  TextTable table{
      {"threshold", "share flagged", "precision", "recall", "lift", "cost per row", ""}};
  for (const Value& row : thresholds.items()) {
    const double threshold = row.at("threshold").number();
    const double flagged = row.at("flagged").number();
    const double hits = row.at("hits").number();
    const double positive = row.at("positive").number();
    if (threshold == chosen || (flagged > 0 && flagged < 0.95)) {
      table.rows.push_back({fmt::format("{:.4g}", threshold), format_metric(flagged),
                            format_metric(hits / flagged), format_metric(hits / positive),
                            format_metric(hits / flagged / positive),
                            format_metric(cost.false_positive * (flagged - hits) +
                                          cost.false_negative * (positive - hits)),
                            threshold == chosen ? "the model's" : ""});
    }
  }
  page.add_section(
      "What happens at each threshold",
      fmt::format(
          "{} A row is flagged if its probability is above the threshold. Lift is the "
          "precision over that of guessing. A false alarm costs {:g}, and a missed row {:g}.",
          caption, cost.false_positive, cost.false_negative));
  page.add_table(table);
}

}  // namespace

void add_importance(Page& page, const Importance& importance, const RunRecord& run) {
  page.add_section(
      "Which columns matter",
      fmt::format(
          "How much worse the model does when one column is shuffled among {} {} rows{}. "
          "Columns that repeat each other can both look unimportant. A curve is the mean "
          "prediction when all rows are given one value of its column.",
          format_count(static_cast<double>(importance.rows)), importance.part,
          importance.shuffles > 1 ? fmt::format(", over {} shuffles", importance.shuffles) : ""));
  page.add_table(importance_table(importance, setting_in(run.config, "model", "monotone")), 1);
  std::vector<Chart> charts;
  std::vector<double> all_means;
  for (const Importance::Curve& curve : importance.curves) {
    charts.push_back(effect_chart(curve, importance.outputs));
    std::ranges::copy(curve.means | std::views::join, std::back_inserter(all_means));
  }
  // On an axis of its own, a slight effect would look as large as any.
  std::ranges::for_each(charts, [&](Chart& chart) { chart.y_extent = all_means; });
  page.add_charts(charts);
}

void add_fit(Page& page, const Value& fit, const RunRecord& run) {
  const Summary summary = run.summary.is_null() ? Summary() : summary_from_value(run.summary);
  const char* model = !summary.has_trained_on_all_rows() ? "saved model"
                      : summary.is_distilled()           ? "students of the splits"
                                                         : "model before its refit";
  const std::string caption = fmt::format(
      "The {} on {} {} rows.", model, format_count(fit.at("rows").number()), fit.at("part").text());
  const auto has_items = [&](const char* key) {
    return fit.find(key) != nullptr && !fit.at(key).items().empty();
  };
  if (has_items("timelines")) {
    std::vector<Chart> charts;
    std::ranges::transform(fit.at("timelines").items(), std::back_inserter(charts), time_chart);
    page.add_section("Predictions and truth over time", caption);
    page.add_charts(charts);
  }
  if (has_items("thresholds")) {
    add_thresholds(page, fit.at("thresholds"), run, caption);
  }
  if (const Value* targets = fit.find("targets")) {
    page.add_section("Predicted against actual", caption);
    page.add_charts(prediction_charts(*targets));
  }
  if (fit.find("reliability") != nullptr) {
    page.add_section("Probabilities", caption);
    page.add_charts(probability_charts(fit));
  }
  if (fit.find("confusion") != nullptr) {
    add_confusion(page, fit, caption);
  }
}

}  // namespace descent
