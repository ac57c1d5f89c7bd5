#include "descent/report/sweep_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "descent/compare/trial_verdicts.hpp"
#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/report/page.hpp"
#include "descent/run/run_record.hpp"

namespace descent {
namespace {

/// A trial's entry in summary.json.
struct TrialEntry {
  const Value* entry = nullptr;
  Value settings = flat_parameters(entry->at("parameters"));

  const Value& operator[](std::string_view key) const { return entry->at(key); }
  std::string name() const { return "trial " + entry->at("trial").text(); }
  bool has_value() const { return !entry->at("value").is_null(); }
  bool completed() const { return has_value() && entry->at("status").text() == "completed"; }
  Value setting(const std::string& key) const {
    const Value* found = settings.find(key);
    return found != nullptr ? *found : Value();
  }
};

using TrialEntries = std::vector<TrialEntry>;

/// Completed trials first, and the best first among equals.
TrialEntries ranked_entries(const Value& summary) {
  TrialEntries trials;
  for (const Value& entry : summary.at("trials").items()) {
    trials.push_back({&entry});
  }
  const double sign = summary.at("higher_is_better").boolean() ? -1 : 1;
  std::ranges::stable_sort(trials, {}, [sign](const TrialEntry& trial) {
    return std::pair(!trial.completed(),
                     trial.has_value() ? sign * trial["value"].number() : HUGE_VAL);
  });
  return trials;
}

std::vector<std::string> keys_of_trials(const TrialEntries& trials) {
  std::vector<std::string> keys;
  for (const TrialEntry& trial : trials) {
    for (const Value::Entry& setting : trial.settings.entries()) {
      keys.insert(keys.end(), std::ranges::count(keys, setting.key) == 0 ? 1 : 0, setting.key);
    }
  }
  return keys;
}

std::string format_briefly(const Value& value) {
  return value.kind() == Value::Kind::real ? fmt::format("{:.4g}", value.number())
                                           : format_setting(value);
}

std::string format_outcome(const Value& value) {
  return value.is_null() ? "-" : format_metric(value.number());
}

std::string sweep_subtitle(const Value& summary, const TrialEntries& trials) {
  std::map<std::string, std::size_t> counts;
  for (const TrialEntry& trial : trials) {
    ++counts[trial["status"].text()];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, status));
  }
  return fmt::format("{} sweep for the {} {} · {} · {} trials: {}", summary.at("method").text(),
                     summary.at("higher_is_better").boolean() ? "highest" : "lowest",
                     summary.at("metric").text(), summary.at("status").text(), trials.size(),
                     join(parts));
}

void add_best_trial(Page& page, const Value& summary, const TrialVerdicts& verdicts) {
  const Value& best = summary.at("best");
  if (best.is_null()) {
    page.add_finding("No trial has completed.");
    return;
  }
  std::vector<Page::Figure> figures{
      {"best " + summary.at("metric").text(), format_outcome(best.at("value"))},
      {"trial", best.at("trial").text()}};
  for (const Value flat = flat_parameters(best.at("parameters"));
       const auto& [key, setting] : flat.entries()) {
    figures.push_back({key, format_briefly(setting)});
  }
  page.add_figures(figures);
  if (!verdicts.conclusion.empty()) {
    page.add_finding(without_folders(join(verdicts.conclusion, " ")).text());
  }
  for (const std::string& edge : verdicts.edges) {
    page.add_finding(fmt::format("Note that {}.", edge));
  }
}

TextTable trial_entries_table(const TrialEntries& trials, const std::string& metric,
                              const std::vector<std::string>& keys, const TrialVerdicts& verdicts) {
  TextTable table{{"trial", "status"}};
  for (const TrialEntry& trial : trials) {
    table.rows.push_back({trial["trial"].text(), trial["status"].text()});
  }
  const auto add_column = [&](const std::string& heading, const auto& cell_of) {
    if (std::ranges::all_of(trials,
                            [&](const TrialEntry& trial) { return cell_of(trial) == "-"; })) {
      return;
    }
    table.headings.push_back(heading);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      table.rows[i].push_back(cell_of(trials[i]));
    }
  };
  add_column(metric, [](const TrialEntry& trial) { return format_outcome(trial["value"]); });
  add_column("verdict", [&](const TrialEntry& trial) {
    const auto judged = verdicts.trials.find(trial["trial"].integer());
    return judged != verdicts.trials.end() ? name_of(judged->second.verdict) : "-";
  });
  add_column("spread", [](const TrialEntry& trial) { return format_outcome(trial["spread"]); });
  for (const std::string& key : keys) {
    add_column(key, [&](const TrialEntry& trial) { return format_briefly(trial.setting(key)); });
  }
  add_column("epochs", [](const TrialEntry& trial) { return format_setting(trial["epochs"]); });
  add_column("message", [](const TrialEntry& trial) { return format_setting(trial["message"]); });
  return table;
}

/// Positive numbers may span so much that a linear axis would crowd most of them together.
Scale scale_for(const std::vector<double>& numbers) {
  constexpr double wide = 20;
  const bool is_wide = !numbers.empty() && std::ranges::min(numbers) > 0 &&
                       std::ranges::max(numbers) >= wide * std::ranges::min(numbers);
  return is_wide ? Scale::logarithmic : Scale::linear;
}

std::vector<double> trial_values(const TrialEntries& valued) {
  std::vector<double> values;
  for (const TrialEntry& trial : valued) {
    values.push_back(trial["value"].number());
  }
  return values;
}

/// Each trial's value, at the place that `xs` gives it.
Chart trial_scatter(Chart chart, const TrialEntries& valued, const std::vector<double>& xs) {
  Series stopped{.name = "not completed", .x = {}, .y = {}, .style = Series::Style::faint_dots};
  Series completed{.name = "completed", .x = {}, .y = {}, .style = Series::Style::dots};
  Series best{.name = "best", .x = {}, .y = {}, .style = Series::Style::dots, .colour = 1};
  for (std::size_t i = 0; i < valued.size(); ++i) {
    Series& if_completed = i == 0 ? best : completed;
    Series& series = valued[i].completed() ? if_completed : stopped;
    series.x.push_back(xs[i]);
    series.y.push_back(valued[i]["value"].number());
    series.labels.push_back(valued[i].name());
  }
  chart.series = {stopped, completed, best};
  chart.y_scale = scale_for(trial_values(valued));
  return chart;
}

Chart parameter_chart(TrialEntries valued, const std::string& key) {
  // A key inside a choice is not in all trials.
  std::erase_if(valued,
                [&](const TrialEntry& trial) { return trial.settings.find(key) == nullptr; });
  Chart chart{.title = key, .x_label = key};
  std::vector<double> xs;
  const auto is_number = [&](const TrialEntry& trial) { return trial.setting(key).is_number(); };
  if (std::ranges::all_of(valued, is_number)) {
    for (const TrialEntry& trial : valued) {
      xs.push_back(trial.setting(key).number());
    }
    chart.x_scale = scale_for(xs);
    return trial_scatter(chart, valued, xs);
  }
  for (const TrialEntry& trial : valued) {
    const std::string choice = format_briefly(trial.setting(key));
    const auto found = std::ranges::find(chart.categories, choice);
    xs.push_back(static_cast<double>(found - chart.categories.begin()));
    if (found == chart.categories.end()) {
      chart.categories.push_back(choice);
    }
  }
  return trial_scatter(chart, valued, xs);
}

Chart order_chart(const TrialEntries& valued, const std::string& metric) {
  std::vector<double> numbers;
  for (const TrialEntry& trial : valued) {
    numbers.push_back(trial["trial"].number());
  }
  return trial_scatter({.title = curve_title(metric) + " by trial",
                        .caption = "In the order in which they were proposed.",
                        .x_label = "trial"},
                       valued, numbers);
}

/// Halving stops trials after few epochs, whose values say little beside those of later rungs.
Chart rung_chart(const TrialEntries& valued, const std::string& metric) {
  std::set<std::int64_t> rungs;
  for (const TrialEntry& trial : valued) {
    rungs.insert(trial.completed() ? INT64_MAX : trial["epochs"].integer());
  }
  Chart chart{.title = curve_title(metric) + " by rung",
              .caption = "Only trials of one rung had the same training.",
              .x_label = "stopped after epoch"};
  for (const std::int64_t epochs : rungs) {
    chart.categories.push_back(epochs == INT64_MAX ? "completed" : std::to_string(epochs));
  }
  std::vector<double> places;
  for (const TrialEntry& trial : valued) {
    places.push_back(static_cast<double>(std::distance(
        rungs.begin(), rungs.find(trial.completed() ? INT64_MAX : trial["epochs"].integer()))));
  }
  return trial_scatter(chart, valued, places);
}

/// The more trials there are, the fewer points each gets, so that the page stays small.
Chart trial_curves(const std::filesystem::path& folder, const TrialEntries& trials,
                   const std::string& metric) {
  constexpr std::size_t coloured = 5;
  constexpr std::size_t detailed = 300;
  constexpr std::size_t all_points = 8000;
  const std::size_t rough = std::clamp<std::size_t>(all_points / (trials.size() + 1), 8, detailed);
  Chart chart{
      .title = curve_title(metric) + " by epoch",
      .caption = "The best trials are in colour. Each curve is the mean of a trial's repeats."};
  for (std::size_t rank = 0; rank < trials.size(); ++rank) {
    const std::vector<double> curve =
        Curves::read_repeats(repeat_folders(folder / trials[rank]["folder"].text())).first[metric];
    chart.series.push_back(
        epoch_series(trials[rank].name(), curve, rank, rank < coloured ? detailed : rough));
    chart.series.back().style = rank < coloured ? Series::Style::line : Series::Style::faint;
  }
  chart.y_scale = higher_is_better(metric) ? Scale::linear : Scale::logarithmic;
  return chart;
}

}  // namespace

bool holds_sweep_results(const std::filesystem::path& folder) {
  return read_json_if_present(folder / "summary.json").find("trials") != nullptr;
}

std::string sweep_page(const std::filesystem::path& folder) {
  const Value summary = without_folders(read_json_if_present(folder / "summary.json"));
  const std::string& metric = summary.at("metric").text();
  const TrialEntries trials = ranked_entries(summary);
  const std::vector<std::string> keys = keys_of_trials(trials);
  const TrialVerdicts verdicts = judge_trials(folder, summary);
  TrialEntries valued;
  std::ranges::copy_if(trials, std::back_inserter(valued), &TrialEntry::has_value);

  Page page(folder_title(folder), sweep_subtitle(summary, trials));
  add_best_trial(page, summary, verdicts);
  page.add_section("Trials");
  std::vector overview{trial_curves(folder, trials, metric), order_chart(valued, metric)};
  if (std::ranges::any_of(valued,
                          [](const TrialEntry& trial) { return trial["status"] == "pruned"; })) {
    // Rungs grow by a factor, so on this axis they lie evenly apart.
    overview.front().x_scale = Scale::logarithmic;
    overview.push_back(rung_chart(valued, metric));
  }
  page.add_charts(overview);
  page.add_table(trial_entries_table(trials, metric, keys, verdicts));
  page.add_section("Parameters", fmt::format("Each trial's {} against each parameter.", metric));
  std::vector<Chart> charts;
  charts.reserve(keys.size());
  for (const std::string& key : keys) {
    charts.push_back(parameter_chart(valued, key));
  }
  page.add_charts(charts);
  return page.html();
}

void write_sweep_page(const std::filesystem::path& folder) {
  write_file(folder / page_file_name, sweep_page(folder), Sync::no);
}

}  // namespace descent
