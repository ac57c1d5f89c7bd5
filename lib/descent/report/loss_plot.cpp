#include "descent/report/loss_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "descent/core/text.hpp"
#include "descent/report/svg_plot.hpp"

namespace descent {
namespace {

/// The indices of the lowest and the highest finite loss among `count` from `first`, in order.
std::vector<std::size_t> extremes(std::span<const double> losses, std::size_t first,
                                  std::size_t count) {
  std::vector<std::size_t> finite;
  for (std::size_t i = first; i < std::min(first + count, losses.size()); ++i) {
    if (std::isfinite(losses[i])) {
      finite.push_back(i);
    }
  }
  if (finite.size() <= 2) {
    return finite;
  }
  const auto [lowest, highest] =
      std::ranges::minmax(finite, {}, [losses](std::size_t i) { return losses[i]; });
  return {std::min(lowest, highest), std::max(lowest, highest)};
}

/// Where epochs outnumber pixels, each pixel keeps its extremes: the file stays small, and no spike
/// is lost.
std::string draw_curve(const PlotFrame& frame, std::span<const double> losses,
                       std::string_view colour) {
  constexpr std::size_t max_dots = 40;
  const std::size_t per_pixel =
      1 + losses.size() / static_cast<std::size_t>(canvas::right - canvas::left);
  std::string steps;
  std::string dots;
  bool joined = false;
  for (std::size_t first = 0; first < losses.size(); first += per_pixel) {
    const auto shown = extremes(losses, first, per_pixel);
    joined = joined && !shown.empty();
    for (const std::size_t i : shown) {
      const double x = frame.x(static_cast<double>(i + 1));
      const double y = frame.y(losses[i]);
      // A line of no length shows a point that stands alone.
      steps += fmt::format("{}{:.1f} {:.1f}{}", joined ? "L" : "M", x, y, joined ? "" : "h0");
      dots += losses.size() <= max_dots ? svg_dot(x, y, 1.6, colour, colour) : "";
      joined = true;
    }
  }
  return steps.empty() ? "" : svg_curve(steps, colour) + dots;
}

std::string draw_legend_entry(double x, std::string_view label, std::string_view colour) {
  return svg_curve(fmt::format("M{} {}h20", x, canvas::legend - 4.5), colour) +
         svg_text(x + 28, canvas::legend, label);
}

std::string draw_best_epoch(const PlotFrame& frame, const LossCurves& curves) {
  const bool validated = !curves.validation.empty();
  const std::vector<double>& losses = validated ? curves.validation : curves.train;
  if (curves.best_epoch == 0 || curves.best_epoch > losses.size() ||
      !std::isfinite(losses[curves.best_epoch - 1])) {
    return {};
  }
  const auto epoch = static_cast<double>(curves.best_epoch);
  const double loss = losses[curves.best_epoch - 1];
  const std::string_view colour = validated ? validation_colour : train_colour;
  const double legend_x = canvas::left + (validated ? 230 : 110);
  return svg_marker(frame, epoch) + svg_dot(frame.x(epoch), frame.y(loss), 5, "white", colour) +
         svg_dot(legend_x, canvas::legend - 4.5, 5, "white", colour) +
         svg_text(legend_x + 13, canvas::legend,
                  fmt::format("Best: epoch {}, loss {:.4g}", format_count(epoch), loss));
}

}  // namespace

std::string loss_svg(const LossCurves& curves) {
  std::vector<double> losses = curves.train;
  losses.insert(losses.end(), curves.validation.begin(), curves.validation.end());
  const PlotFrame frame{counting_axis(std::max(curves.train.size(), curves.validation.size())),
                        value_axis(losses)};

  std::string svg = draw_curve(frame, curves.train, train_colour);
  svg += draw_legend_entry(canvas::left, "Training", train_colour);
  if (!curves.validation.empty()) {
    svg += draw_curve(frame, curves.validation, validation_colour);
    svg += draw_legend_entry(canvas::left + 104, "Validation", validation_colour);
  }
  if (std::ranges::none_of(losses, [](double loss) { return std::isfinite(loss); })) {
    svg += svg_text((canvas::left + canvas::right) / 2, (canvas::top + canvas::bottom) / 2,
                    "No epoch ended with a finite loss", R"(text-anchor="middle")");
  }
  return svg_plot(curves.title, frame, "Epoch", svg + draw_best_epoch(frame, curves));
}

}  // namespace descent
