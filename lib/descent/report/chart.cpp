#include "descent/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

namespace descent {

Series epoch_series(std::string name, const std::vector<double>& values, std::size_t colour,
                    std::size_t max_points) {
  Series series{.name = std::move(name), .x = {}, .y = {}, .colour = colour};
  const std::size_t stretch = 2 * values.size() / max_points + 1;
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    const std::size_t end = std::min(first + stretch, values.size());
    std::size_t lowest = first;
    std::size_t highest = first;
    for (std::size_t i = first; i < end; ++i) {
      lowest = values[i] < values[lowest] || std::isnan(values[lowest]) ? i : lowest;
      highest = values[i] > values[highest] || std::isnan(values[highest]) ? i : highest;
    }
    const std::set kept{first == 0 ? 0 : lowest, lowest, highest,
                        end == values.size() ? end - 1 : highest};
    for (const std::size_t i : kept) {
      series.x.push_back(static_cast<double>(i + 1));
      series.y.push_back(values[i]);
    }
  }
  return series;
}

Chart loss_chart(const std::vector<double>& train, const std::vector<double>& validation,
                 std::size_t best_epoch) {
  Chart chart{
      .title = "Loss",
      .series = {epoch_series("training", train, 0), epoch_series("validation", validation, 1)},
      .y_scale = Scale::automatic,
      .y_label = "loss"};
  const std::vector<double>& judged = validation.empty() ? train : validation;
  if (best_epoch > 0 && best_epoch <= judged.size() && std::isfinite(judged[best_epoch - 1])) {
    chart.marker = {static_cast<double>(best_epoch),
                    fmt::format("best: epoch {}, loss {:.4g}", best_epoch, judged[best_epoch - 1])};
  }
  if (std::ranges::none_of(train, [](double loss) { return std::isfinite(loss); })) {
    chart.caption = "No epoch ended with a finite loss.";
  }
  return chart;
}

std::string curve_title(std::string name) {
  std::ranges::replace(name, '_', ' ');
  if (!name.empty() && name.front() >= 'a' && name.front() <= 'z') {
    name.front() = static_cast<char>(name.front() - 'a' + 'A');
  }
  return name;
}

std::vector<double> numbers_in(const Value& list) {
  std::vector<double> numbers;
  for (const Value& item : list.items()) {
    numbers.push_back(item.is_null() ? std::numeric_limits<double>::quiet_NaN() : item.number());
  }
  return numbers;
}

}  // namespace descent
