#include "descent/report/run_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/report/findings.hpp"
#include "descent/report/metric_tables.hpp"
#include "descent/report/page.hpp"
#include "descent/report/run_charts.hpp"
#include "descent/run/summary_file.hpp"

namespace descent {
namespace {

std::string run_subtitle(const RunRecord& run) {
  if (run.summary.is_null()) {
    return fmt::format("Unfinished, after {} epochs", run.curves["epoch"].size());
  }
  const Value& summary = run.summary;
  const auto rows = [&](const char* part) {
    return format_count(summary.at("rows").at(part).number());
  };
  const Value* folds = summary.find("folds");
  const Value* positive = summary.find("positive");
  return fmt::format(
      "{} of {}{} · {} after {} epochs ({} steps) in {:.3g} s · {} and {} test rows",
      summary.at("task").text(), format_setting(run.config.at("data").at("target")),
      positive != nullptr ? ", with " + positive->text() + " as the positive class" : "",
      summary.at("stopped_early").boolean() ? "stopped early" : run.status(),
      format_count(summary.at("epochs").number()), format_count(summary.at("steps").number()),
      summary.at("seconds").number(),
      folds != nullptr
          ? fmt::format("{} rows in {} folds", rows("train"),
                        run.config.at("train").at("folds").text())
          : fmt::format("{} training, {} validation", rows("train"), rows("validation")),
      rows("test"));
}

/// Of each held-out part, the two metrics that say most.
std::vector<Page::Figure> headline_figures(const RunRecord& run, const Metrics& metrics) {
  const Metrics baseline = baseline_of(run.summary);
  const std::string second = run.summary.at("task") == "regression" ? "r2" : "log_loss";
  std::vector<Page::Figure> figures;
  for (const std::string part : {"validation", "test"}) {
    for (const std::string& name : {headline_of(run.summary), second}) {
      const std::string key = fmt::format("{}_{}", part, name);
      if (const double trivial = value_of(baseline, key); !std::isnan(value_of(metrics, key))) {
        figures.push_back({fmt::format("{} {}", part, name), format_metric(value_of(metrics, key)),
                           std::isnan(trivial) ? "" : "baseline " + format_metric(trivial)});
      }
    }
  }
  if (figures.empty()) {
    figures.push_back({"train loss", format_metric(value_of(metrics, "train_loss"))});
  }
  figures.push_back({"best epoch", std::to_string(run.best_epoch())});
  return figures;
}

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

void add_fit(Page& page, const Value& fit, bool is_refitted) {
  const std::string caption =
      fmt::format("The {} on {} {} rows.", is_refitted ? "model before its refit" : "saved model",
                  format_count(fit.at("rows").number()), fit.at("part").text());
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

void add_importance(Page& page, const Importance& importance) {
  page.add_section(
      "Column importance",
      fmt::format("How the saved model does when one column is shuffled among {} {} rows, over {} "
                  "shuffles. Columns that repeat each other can both look unimportant.",
                  format_count(static_cast<double>(importance.rows)), importance.part,
                  Importance::shuffles));
  TextTable table{
      {"column", "increase in loss", "standard deviation", "change in " + importance.metric}};
  for (const Importance::Effect& effect : importance.effects) {
    table.rows.push_back({effect.column, format_metric(effect.loss_increase),
                          format_metric(effect.spread), format_metric(effect.metric_change)});
  }
  page.add_table(table, 1);
}

void add_generated_features(Page& page, const Value& features) {
  page.add_section("Generated features",
                   "Those of the saved model that explain the most. A gain is the share of the "
                   "target's variance that a feature explained in the training rows, of what the "
                   "columns and the features before it had left. Its share is the weight of the "
                   "networks that have it.");
  TextTable table{{"feature", "gain", "share of the model"}};
  for (const Value& feature : features.items()) {
    table.rows.push_back({feature.at("name").text(), format_metric(feature.at("gain").number()),
                          format_metric(feature.at("share").number())});
  }
  page.add_table(table, 1);
}

void add_parameters(Page& page, const Value& parameters) {
  TextTable table;
  for (const Value& row : parameters.items()) {
    table.headings.clear();
    table.rows.emplace_back();
    for (const auto& [heading, cell] : row.entries()) {
      table.headings.push_back(heading);
      table.rows.back().push_back(cell.text());
    }
  }
  page.add_section("Parameters", "How each tensor is updated.");
  page.add_table(table);
}

void add_training(Page& page, const RunRecord& run) {
  page.add_section("Epochs", run.curves["epoch"].empty() ? "No epoch came to an end." : "");
  page.add_charts(epoch_charts(run));
  if (run.diagnostics.find("steps") != nullptr) {
    page.add_section("Steps");
    page.add_charts(step_charts(run.diagnostics));
  }
}

void add_metrics(Page& page, const Value& saved) {
  const Summary summary = summary_from_value(saved);
  const bool has_folds = saved.find("folds") != nullptr;
  if (summary.best_epoch > 0) {
    std::string caption = has_folds ? "Out of fold, each row is predicted by the fold that did not "
                                      "train on it. The spread is the standard deviation. "
                                    : "";
    page.add_section(
        "Metrics",
        caption + "The saved model, which gives any test scores, is " + describe_model(saved) +
            (baseline_of(saved).empty() ? "." : ". The baseline is the best constant prediction."));
    page.add_table(metrics_table(saved));
  }
  const bool is_listed = lists_members(saved);
  if (is_listed) {
    page.add_section("Members",
                     "Each by itself, on the held-out rows. The curves above are the first's. One "
                     "of weight 0 is not in the model.");
    page.add_table(member_table(saved, "members"));
  }
  if (has_folds || (!is_listed && !summary.members.empty())) {
    page.add_section(has_folds ? "Folds" : "Members",
                     is_listed
                         ? "The scores are the ensemble's, and the epochs the first member's."
                         : "The curves above are their mean, and the best epoch is their median.");
    page.add_table(member_table(saved, has_folds ? "folds" : "members"));
  }
}

}  // namespace

std::string run_page(const RunRecord& run, const std::optional<Importance>& importance) {
  Page page(run.name, run_subtitle(run));
  const Metrics metrics =
      run.best_epoch() > 0 ? metrics_from_value(run.summary.at("metrics")) : Metrics();
  if (!metrics.empty()) {
    page.add_figures(headline_figures(run, metrics));
  }
  if (const Value* checks = run.summary.find("expect");
      checks != nullptr && run.status() == "completed") {
    for (const std::string& sentence : missed_expectations(*checks)) {
      page.add_finding("A threshold of expect was missed: " + sentence + '.');
    }
  }
  for (const std::string& sentence : findings_about(run)) {
    page.add_finding(sentence);
  }
  add_training(page, run);
  if (!run.summary.is_null()) {
    add_metrics(page, run.summary);
  }
  if (const Value* fit = run.diagnostics.find("fit")) {
    add_fit(page, *fit, !run.summary.is_null() && summary_from_value(run.summary).refitted);
  }
  if (importance) {
    add_importance(page, *importance);
  }
  if (const Value* features = run.diagnostics.find("generated")) {
    add_generated_features(page, *features);
  }
  if (const Value* parameters = run.diagnostics.find("parameters")) {
    add_parameters(page, *parameters);
  }
  page.add_section("Config", "Every setting, resolved. Files are shown without their folders.");
  page.add_code(to_yaml(without_folders(run.config)));
  return page.html();
}

}  // namespace descent
