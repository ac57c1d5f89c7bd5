#include "descent/report/run_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/fit/layout.hpp"
#include "descent/report/findings.hpp"
#include "descent/report/metric_tables.hpp"
#include "descent/report/model_sections.hpp"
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

bool has_several_networks(const RunRecord& run) {
  return !run.summary.is_null() && !summary_from_value(run.summary).members.empty();
}

/// The listed members that are in the model, the heaviest first. Each has the mean of its folds'
/// curves, and the steps and tensors of its first network.
std::vector<RunRecord> counting_members(const RunRecord& run) {
  if (run.folder.empty() || run.summary.is_null() || !lists_members(run.summary)) {
    return {};
  }
  Summary summary = summary_from_value(run.summary);
  std::erase_if(summary.members, [](const PartSummary& member) { return member.weight == 0; });
  std::ranges::stable_sort(summary.members, std::greater(), &PartSummary::weight);
  std::vector<RunRecord> members;
  for (const PartSummary& member : summary.members) {
    const std::size_t folds = std::max<std::size_t>(summary.folds.size(), 1);
    std::vector<std::filesystem::path> folders;
    for (std::size_t fold = 0; fold < folds; ++fold) {
      folders.push_back(run.folder / network_folder(member.index, fold, folds));
    }
    members.push_back(
        {.name = fmt::format("member {} (weight {:.2f})", member.index + 1, member.weight),
         .config = {},
         .curves = Curves::read_repeats(folders).first,
         .summary = {},
         .diagnostics = read_json_if_present(folders.front() / diagnostics_file_name)});
  }
  return members;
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
  if (const Value* threshold = run.summary.find("threshold");
      threshold != nullptr && !threshold->is_null()) {
    figures.push_back({"threshold", threshold->is_map() ? "by label" : format_threshold(*threshold),
                       threshold->is_map() ? format_threshold(*threshold) : ""});
  }
  if (!has_several_networks(run)) {
    figures.push_back({"best epoch", std::to_string(run.best_epoch())});
  }
  return figures;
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

std::string whose_curves(const RunRecord& run) {
  const bool is_distilled =
      !run.summary.is_null() && summary_from_value(run.summary).is_distilled();
  return is_distilled ? "The curves, members and tensors on this page are the teacher's." : "";
}

void add_training(Page& page, const RunRecord& run) {
  page.add_section("Epochs",
                   run.curves["epoch"].empty() ? "No epoch came to an end." : whose_curves(run));
  page.add_charts(epoch_charts(run));
  if (run.diagnostics.find("steps") != nullptr) {
    page.add_section("Steps");
    page.add_charts(step_charts(run.diagnostics));
  }
}

void add_members_training(Page& page, const RunRecord& run, const std::vector<RunRecord>& members) {
  constexpr std::size_t max_detailed = 3;
  page.add_section("Epochs", "Of the members that are in the model, as the mean of any folds. " +
                                 whose_curves(run));
  page.add_charts(
      overlaid_charts(members, {"validation_loss", "train_loss",
                                "validation_" + headline_of(run.summary), "learning_rate"}));
  for (const RunRecord& member : members | std::views::take(max_detailed)) {
    if (member.diagnostics.find("steps") != nullptr) {
      std::vector<Chart> charts = step_charts(member.diagnostics);
      charts.erase(charts.begin(), charts.end() - 2);
      page.add_section("Tensors of " + member.name, "Of its first network.");
      page.add_charts(charts);
    }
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
}

void add_parts(Page& page, const Value& saved) {
  const Summary summary = summary_from_value(saved);
  const bool has_folds = saved.find("folds") != nullptr;
  const bool is_listed = lists_members(saved);
  if (is_listed) {
    page.add_section("Members",
                     "Each by itself, on the held-out rows. One of weight 0 is not in the model.");
    page.add_table(member_table(saved, "members"));
  }
  if (has_folds || (!is_listed && !summary.members.empty())) {
    const char* caption =
        is_listed ? "The scores are the ensemble's, and the epochs the first member's."
                  : "The curves below are their mean, and the best epoch is their median.";
    if (has_folds && summary.is_distilled()) {
      caption = "The scores are the students', and the epochs the teacher's.";
    }
    page.add_section(has_folds ? "Folds" : "Members", caption);
    page.add_table(member_table(saved, has_folds ? "folds" : "members"));
  }
}

void add_model(Page& page, const RunRecord& run, const std::optional<Importance>& importance) {
  if (!run.summary.is_null()) {
    add_metrics(page, run.summary);
  }
  if (const Value* stored = run.diagnostics.find("importance"); importance || stored != nullptr) {
    add_importance(page, importance ? *importance : from_value<Importance>(*stored), run);
  } else if (has_several_networks(run) && run.best_epoch() > 0) {
    page.add_section("Which columns matter",
                     "This was not measured, to save time. `trainer report --importance` adds it.");
  }
  if (const Value* fit = run.diagnostics.find("fit")) {
    add_fit(page, *fit, run);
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
  const std::vector<RunRecord> members = counting_members(run);
  RunRecord leading = run;
  leading.curves = members.empty() ? run.curves : members.front().curves;
  for (const std::string& sentence : findings_about(leading)) {
    page.add_finding(sentence);
  }
  if (!has_several_networks(run)) {
    add_training(page, run);
  }
  add_model(page, run, importance);
  if (has_several_networks(run)) {
    add_parts(page, run.summary);
    members.empty() ? add_training(page, run) : add_members_training(page, run, members);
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
