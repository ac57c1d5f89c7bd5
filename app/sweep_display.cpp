#include "sweep_display.hpp"

#include <fmt/format.h>

#include "descent/core/text.hpp"
#include "descent/report/text_table.hpp"
#include "descent/sweep/sweep_results.hpp"

namespace trainer {
namespace {

std::string score_text(const descent::TrialResult& result, const descent::SweepOptions& options) {
  const std::string value = descent::format_metric(value_of(result.metrics, options.metric));
  return options.repeats > 1 && result.is_sound()
             ? fmt::format("{} +- {:.2g}", value, result.spread)
             : value;
}

}  // namespace

void SweepDisplay::show(const descent::Trial& trial) {
  const std::string& metric = options_.metric;
  seen_.resize(options_.trials.value_or(0));
  seen_.at(trial.number - 1) = true;
  if (trial.result.is_sound() && (!best_ || trial.badness(metric) < best_->badness(metric))) {
    best_ = trial;
  }
  const std::string best =
      best_ ? fmt::format("best {} (trial {})", score_text(best_->result, options_), best_->number)
            : "no score yet";
  if (console_.has_live_line()) {
    console_.show_live(fmt::format("{}/{} trials  {} {}", std::ranges::count(seen_, true),
                                   seen_.size(), metric, best));
  } else {
    console_.info(fmt::format("trial {}/{} {} at epoch {}  {} {}  {}", trial.number, seen_.size(),
                              name_of(trial.result.status), trial.result.epochs, metric,
                              score_text(trial.result, options_), best));
  }
}

std::string ranking_text(const descent::Sweep& sweep) {
  constexpr std::size_t max_shown = 10;
  const descent::SweepOptions& options = sweep.options();
  descent::TextTable table{{"trial", "status", options.metric, "epochs"}};
  for (const descent::SweepParameter& parameter : options.parameters.list) {
    table.headings.push_back(parameter.key);
  }
  std::map<descent::TrialStatus, std::size_t> counts;
  for (const descent::Trial* trial : ranked(sweep.trials(), options.metric)) {
    const descent::TrialResult& result = trial->result;
    ++counts[result.status];
    if (table.rows.size() < max_shown) {
      table.rows.push_back({std::to_string(trial->number), name_of(result.status),
                            score_text(result, options), std::to_string(result.epochs)});
      for (const auto& [key, value] : trial->settings.entries()) {
        table.rows.back().push_back(descent::setting_text(value));
      }
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  return fmt::format("{}{}; results are in {}\n", format_table(table), descent::join(parts),
                     sweep.folder().string());
}

}  // namespace trainer
