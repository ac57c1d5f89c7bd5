#include "descent/report/comparison_plot.hpp"

#include <fmt/format.h>

#include "descent/report/chart_markup.hpp"
#include "descent/run/run_record.hpp"

namespace descent {
namespace {

std::string label_of_group(const ComparedGroup& group) {
  const bool says_it = group.best_label.empty() || group.name.starts_with(group.best_label);
  return fmt::format("{} ({})", says_it ? group.name : group.best_label, name_of(group.verdict));
}

}  // namespace

std::string comparison_svg(const Comparison& comparison) {
  constexpr std::size_t max_groups = 7;
  const std::string loss = comparison.metric == "train_loss" ? "train_loss" : "validation_loss";
  Chart chart{.title = curve_title(loss), .y_scale = Scale::automatic, .y_label = "loss"};
  for (const ComparedGroup& group : comparison.groups) {
    if (chart.series.size() == max_groups || group.runs.empty()) {
      break;
    }
    const auto [mean, spread] = Curves::read_repeats(group.runs);
    if (const std::vector<double> spreads = spread[loss]; !spreads.empty()) {
      Series& series = chart.series.emplace_back(
          epoch_series(label_of_group(group), mean[loss], chart.series.size()));
      for (const double epoch : series.x) {
        series.spread.push_back(spreads[static_cast<std::size_t>(epoch) - 1]);
      }
    }
  }
  const std::size_t repeats = comparison.groups.front().runs.size();
  chart.caption = repeats > 1 ? fmt::format("Mean and standard deviation of {} repeats.", repeats)
                              : "One run each.";
  if (const std::size_t all = comparison.groups.size(); chart.series.size() < all) {
    chart.caption += fmt::format(" The best {} of {} groups.", chart.series.size(), all);
  }
  return chart_svg(chart);
}

}  // namespace descent
