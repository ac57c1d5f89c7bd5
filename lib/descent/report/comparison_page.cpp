#include "descent/report/comparison_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/compare/comparison.hpp"
#include "descent/config/difference.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/report/comparison_table.hpp"
#include "descent/report/page.hpp"
#include "descent/report/run_charts.hpp"

namespace descent {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) {
    names.push_back(name);
  }
}

Metrics saved_metrics(const RunRecord& run) {
  return run.summary.is_null() ? Metrics() : metrics_from_value(run.summary.at("metrics"));
}

TextTable results_table(const std::vector<RunRecord>& runs) {
  std::vector<std::string> names;
  for (const RunRecord& run : runs) {
    for (const Metric& metric : saved_metrics(run)) {
      add_once(names, metric.name);
    }
  }
  TextTable table{{"run", "status", "epochs", "best epoch"}};
  table.headings.insert(table.headings.end(), names.begin(), names.end());
  for (const RunRecord& run : runs) {
    table.rows.push_back({run.name, run.status(), std::to_string(run.curves["epoch"].size()),
                          run.best_epoch() > 0 ? std::to_string(run.best_epoch()) : "-"});
    const Metrics metrics = saved_metrics(run);
    for (const std::string& name : names) {
      const double value = value_of(metrics, name);
      table.rows.back().push_back(std::isnan(value) ? "-" : format_metric(value));
    }
  }
  return table;
}

TextTable differing_settings(const std::vector<RunRecord>& runs) {
  TextTable table{{"setting"}};
  std::vector<std::string> keys;
  for (const RunRecord& run : runs) {
    table.headings.push_back(run.name);
    for (const Difference& difference : differences(runs.front().config, run.config)) {
      add_once(keys, difference.key);
    }
  }
  for (const std::string& key : keys) {
    table.rows.push_back({key});
  }
  for (const RunRecord& run : runs) {
    const Value settings = flatten(without_folders(run.config));
    for (std::vector<std::string>& row : table.rows) {
      const Value* setting = settings.find(row.front());
      row.push_back(format_setting(setting != nullptr ? *setting : Value()));
    }
  }
  return table;
}

std::vector<std::vector<RunRecord>> grouped_by_rows(const std::vector<RunRecord>& runs) {
  const bool has_hashes = std::ranges::all_of(
      runs, [](const RunRecord& run) { return run.summary.find("judged_rows") != nullptr; });
  const auto rows_of = [&](const RunRecord& run) {
    return has_hashes ? run.summary.at("judged_rows").text()
                      : SavedRun{{}, run.config, {}}.held_out_rows();
  };
  std::vector<std::vector<RunRecord>> groups;
  for (const RunRecord& run : runs) {
    const auto same = std::ranges::find(groups, rows_of(run),
                                        [&](const auto& group) { return rows_of(group.front()); });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(run);
  }
  return groups;
}

void take_mean_of_repeats(RunRecord& run) {
  const std::vector<SavedRun> repeats = read_candidate(run.folder).runs;
  if (repeats.size() == 1) {
    return;
  }
  std::vector<Metrics> metrics;
  for (const SavedRun& repeat : repeats) {
    if (!repeat.has_status(run.status())) {
      // The repeats that went well would flatter it.
      run.summary = repeat.summary;
      return;
    }
    metrics.push_back(metrics_from_value(repeat.summary.at("metrics")));
  }
  run.name += fmt::format(" (mean of {})", repeats.size());
  run.summary.set("metrics", metrics_to_value(mean_of(metrics)));
  run.curves = Curves::read_repeats(repeat_folders(run.folder)).first;
}

/// Runs that cannot be tested still have their tables and curves.
void add_verdicts(Page& page, const std::vector<RunRecord>& runs) {
  std::vector<std::filesystem::path> folders;
  std::ranges::transform(runs, std::back_inserter(folders), &RunRecord::folder);
  const std::vector<Candidate> candidates = read_candidates(folders);
  try {
    MemoryLog unheard;
    const Comparison comparison =
        compare(candidates, group_by(candidates, {}), default_metric(candidates), unheard);
    if (comparison.is_tested) {
      page.add_section("Verdicts", comparison.basis);
      page.add_table(comparison_table(comparison));
    }
  } catch (const InputError&) {
    return;
  }
}

std::vector<std::string> compared_curves(const std::vector<RunRecord>& runs) {
  std::vector<std::string> names{"validation_loss", "train_loss"};
  for (const RunRecord& run : runs) {
    for (const std::string& name : run.curves.scores()) {
      add_once(names, name);
    }
  }
  names.emplace_back("learning_rate");
  return names;
}

}  // namespace

std::string comparison_page(std::vector<RunRecord> runs) {
  std::ranges::for_each(runs, take_mean_of_repeats);
  Page page(fmt::format("{} runs compared", runs.size()),
            "The metrics in the table are those of each run's saved model.");
  const std::vector<std::vector<RunRecord>> groups = grouped_by_rows(runs);
  if (groups.size() > 1) {
    page.add_finding(
        "These runs were judged on different rows, so their scores cannot be compared. "
        "Only runs of the same rows share a table or a chart. To rank them all, run `trainer "
        "evaluate` on one file. A split follows from the inputs, so runs with different inputs "
        "need the same data.split_by.");
  }
  for (const std::vector<RunRecord>& group : groups) {
    page.add_table(results_table(group));
  }
  add_verdicts(page, runs);
  const TextTable settings = differing_settings(runs);
  page.add_section("Settings that differ",
                   settings.rows.empty() ? "None: the runs have the same config." : "");
  if (!settings.rows.empty()) {
    page.add_table(settings);
  }
  for (const std::vector<RunRecord>& group : groups) {
    std::vector<std::string> names(group.size());
    std::ranges::transform(group, names.begin(), &RunRecord::name);
    page.add_section("Epochs", groups.size() > 1 ? "Of " + join(names) + '.' : "");
    page.add_charts(overlaid_charts(group, compared_curves(group)));
  }
  return page.html();
}

}  // namespace descent
