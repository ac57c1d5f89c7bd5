#include "descent/report/rate_plot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/report/chart_markup.hpp"

namespace descent {
namespace {

/// The losses of a diverging run would flatten the part that matters.
double ceiling_of(const RateCurve& curve) { return 1.25 * curve.losses.front(); }

std::size_t cell_at(double fraction, std::size_t cells) {
  return std::lround(fraction * static_cast<double>(cells - 1));
}

}  // namespace

std::string rate_svg(const RateCurve& curve) {
  Chart chart{.title = "Learning-rate range test",
              .x_label = "learning rate",
              .series = {{.name = "smoothed loss", .x = curve.rates, .y = curve.losses}},
              .y_scale = Scale::automatic,
              .x_scale = Scale::logarithmic,
              .y_label = "loss",
              .ceiling = ceiling_of(curve)};
  if (curve.suggested) {
    chart.marker = {*curve.suggested, fmt::format("suggested: {:g}", *curve.suggested)};
  }
  return chart_svg(chart);
}

std::string rate_text(const RateCurve& curve) {
  constexpr std::size_t width = 64;
  constexpr std::size_t height = 13;
  std::vector<double> shown = curve.losses;
  std::erase_if(shown, [&](double loss) { return loss > ceiling_of(curve); });
  const Axis losses = value_axis(shown);
  const Axis across = value_axis(
      std::vector{curve.rates.front(), std::max(curve.rates.back(), 1000 * curve.rates.front())});
  const auto column_of = [&](double rate) { return cell_at(across.fraction(rate), width); };
  const auto line_of = [&](double loss) { return cell_at(1 - losses.fraction(loss), height); };
  std::vector<std::string> lines(height, std::string(width, ' '));
  for (std::size_t line = 0; curve.suggested && line < height; ++line) {
    lines[line][column_of(*curve.suggested)] = ':';
  }
  for (std::size_t i = 0; i < curve.rates.size(); ++i) {
    lines[line_of(curve.losses[i])][column_of(curve.rates[i])] = '*';
  }
  std::vector<std::string> labels(height);
  for (const auto& [loss, label] : losses.ticks) {
    labels[line_of(loss)] = label;
  }
  std::string text = fmt::format("{:>8}\n", "loss");
  for (std::size_t line = 0; line < height; ++line) {
    text += fmt::format("{:>8} |{}\n", labels[line],
                        lines[line].substr(0, lines[line].find_last_not_of(' ') + 1));
  }
  std::string rates;
  for (const auto& [rate, label] : across.ticks) {
    rates.resize(column_of(rate), ' ');
    rates += label;
  }
  return text + fmt::format("{:>10}{}\n{:>8}  {}\n", "+", std::string(width, '-'), "rate", rates);
}

}  // namespace descent
