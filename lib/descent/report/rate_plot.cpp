#include "descent/report/rate_plot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/report/svg_plot.hpp"

namespace descent {
namespace {

/// The losses of a diverging run would flatten the part that matters.
PlotFrame frame_for(const RateCurve& curve) {
  std::vector<double> shown = curve.losses;
  std::erase_if(shown, [&](double loss) { return loss > 1.25 * curve.losses.front(); });
  const double first = curve.rates.front();
  return {value_axis(std::vector{first, std::max(curve.rates.back(), 1000 * first)}),
          value_axis(shown)};
}

std::size_t cell_at(double fraction, std::size_t cells) {
  return std::lround(fraction * static_cast<double>(cells - 1));
}

}  // namespace

std::string rate_svg(const RateCurve& curve) {
  const PlotFrame frame = frame_for(curve);
  std::string steps;
  for (std::size_t i = 0; i < curve.rates.size(); ++i) {
    steps += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', frame.x(curve.rates[i]),
                         frame.y(curve.losses[i]));
  }
  std::string svg = svg_curve(steps, train_colour);
  if (curve.suggested) {
    svg += svg_marker(frame, *curve.suggested) +
           svg_text(canvas::left, canvas::legend, fmt::format("Suggested: {:g}", *curve.suggested));
  }
  return svg_plot("Learning-rate range test", frame, "Learning rate (log scale)", svg);
}

std::string rate_text(const RateCurve& curve) {
  constexpr std::size_t width = 64;
  constexpr std::size_t height = 13;
  const PlotFrame frame = frame_for(curve);
  const auto column_of = [&](double rate) { return cell_at(frame.across.fraction(rate), width); };
  const auto line_of = [&](double loss) {
    return cell_at(1 - frame.losses.fraction(loss), height);
  };
  std::vector<std::string> lines(height, std::string(width, ' '));
  for (std::size_t line = 0; curve.suggested && line < height; ++line) {
    lines[line][column_of(*curve.suggested)] = ':';
  }
  for (std::size_t i = 0; i < curve.rates.size(); ++i) {
    lines[line_of(curve.losses[i])][column_of(curve.rates[i])] = '*';
  }
  std::vector<std::string> labels(height);
  for (const auto& [loss, label] : frame.losses.ticks) {
    labels[line_of(loss)] = label;
  }
  std::string text = fmt::format("{:>8}\n", "loss");
  for (std::size_t line = 0; line < height; ++line) {
    text += fmt::format("{:>8} |{}\n", labels[line],
                        lines[line].substr(0, lines[line].find_last_not_of(' ') + 1));
  }
  std::string rates;
  for (const auto& [rate, label] : frame.across.ticks) {
    rates.resize(column_of(rate), ' ');
    rates += label;
  }
  return text + fmt::format("{:>10}{}\n{:>8}  {}\n", "+", std::string(width, '-'), "rate", rates);
}

}  // namespace descent
