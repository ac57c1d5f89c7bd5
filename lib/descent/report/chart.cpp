#include "descent/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "descent/formats/json.hpp"

namespace descent {
namespace {

/// Without a `<`, nothing can end the script element or open a comment in it.
std::string script_json(const Value& value) {
  std::string safe;
  for (const char byte : to_json(value)) {
    safe += byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1);
  }
  return safe;
}

std::string short_numbers_json(const std::vector<double>& numbers, int digits) {
  constexpr int whole_digits = 15;
  std::string list;
  for (const double number : numbers) {
    list += list.empty() ? "" : ",";
    const int precision = number == std::floor(number) ? whole_digits : digits;
    list += std::isfinite(number) ? fmt::format("{:.{}g}", number, precision) : "null";
  }
  return '[' + list + ']';
}

std::string series_json(const Series& series) {
  constexpr std::array styles{"line", "dashed", "faint", "dots", "faint-dots"};
  // Dots may be values of a target, which can differ only in their late digits.
  const int digits = series.style == Series::Style::dots ? 10 : 6;
  return fmt::format(R"({{"name":{},"style":"{}","colour":{},"labels":{},"x":{},"y":{}}})",
                     script_json(series.name), styles.at(static_cast<std::size_t>(series.style)),
                     series.colour, script_json(Value::list_of(series.labels)),
                     short_numbers_json(series.x, digits), short_numbers_json(series.y, digits));
}

}  // namespace

std::string Chart::to_json() const {
  const Value settings = Value::map({{"title", title},
                                     {"xLabel", x_label},
                                     {"logY", log_y},
                                     {"logX", log_x},
                                     {"categories", Value::list_of(categories)},
                                     {"bestEpoch", best_epoch},
                                     {"diagonal", diagonal}});
  std::string list;
  for (const Series& one : series) {
    list += (list.empty() ? "" : ",\n") + series_json(one);
  }
  return fmt::format(R"({{"settings":{},"series":[{}]}})", script_json(settings), list);
}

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
