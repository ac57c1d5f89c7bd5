#include "descent/report/loss_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "descent/core/text.hpp"
#include "descent/report/axis.hpp"
#include "descent/report/markup.hpp"

namespace descent {
namespace {

/// The image's size and the edges of the area that the curves are drawn in, in pixels.
namespace canvas {
constexpr double width = 800;
constexpr double height = 480;
constexpr double left = 88;
constexpr double right = width - 36;
constexpr double top = 84;
constexpr double bottom = height - 60;
constexpr double legend = 60;
}  // namespace canvas

// Okabe and Ito's blue and vermilion stay apart for colour-blind readers.
constexpr std::string_view train_colour = "#0072b2";
constexpr std::string_view validation_colour = "#d55e00";
constexpr std::string_view ink_colour = "#444c56";
constexpr std::string_view grid_colour = "#e4e7eb";

struct PlotFrame {
  Axis epochs;
  Axis losses;

  double x(double epoch) const {
    return std::lerp(canvas::left, canvas::right, epochs.fraction(epoch));
  }
  double y(double loss) const {
    return std::lerp(canvas::bottom, canvas::top, losses.fraction(loss));
  }
};

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = {}) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)"
                     "\n",
                     x, y, attributes, escape_markup(text));
}

std::string svg_path(std::string_view steps, std::string_view colour, std::string_view attributes) {
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" {}/>)"
                     "\n",
                     steps, colour, attributes);
}

std::string svg_curve(std::string_view steps, std::string_view colour) {
  return svg_path(steps, colour,
                  R"(stroke-width="2" stroke-linejoin="round" stroke-linecap="round")");
}

std::string svg_dot(double x, double y, double radius, std::string_view fill,
                    std::string_view outline) {
  return fmt::format(
      R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}" stroke="{}" stroke-width="2"/>)"
      "\n",
      x, y, radius, fill, outline);
}

std::string draw_axes(const PlotFrame& frame) {
  constexpr std::string_view centred = R"(text-anchor="middle")";
  std::string svg;
  std::string grid;
  for (const auto& [loss, label] : frame.losses.ticks) {
    grid += fmt::format("M{} {:.1f}H{}", canvas::left, frame.y(loss), canvas::right);
    svg += svg_text(canvas::left - 10, frame.y(loss) + 4.5, label, R"(text-anchor="end")");
  }
  std::string baseline = fmt::format("M{} {}H{}", canvas::left, canvas::bottom, canvas::right);
  for (const auto& [epoch, label] : frame.epochs.ticks) {
    baseline += fmt::format("M{:.1f} {}v5", frame.x(epoch), canvas::bottom);
    svg += svg_text(frame.x(epoch), canvas::bottom + 21, label, centred);
  }
  svg += svg_path(grid, grid_colour, "") + svg_path(baseline, ink_colour, "");
  svg += svg_text((canvas::left + canvas::right) / 2, canvas::height - 15, "Epoch", centred);
  return svg + svg_text(-(canvas::top + canvas::bottom) / 2, 22,
                        frame.losses.logarithmic ? "Loss (log scale)" : "Loss",
                        R"svg(text-anchor="middle" transform="rotate(-90)")svg");
}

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
  return svg_path(fmt::format("M{:.1f} {}V{}", frame.x(epoch), canvas::top, canvas::bottom),
                  ink_colour, R"(stroke-dasharray="3 4" opacity="0.6")") +
         svg_dot(frame.x(epoch), frame.y(loss), 5, "white", colour) +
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

  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{2}">)"
      "\n<title>{3}</title>\n"
      R"(<rect width="{0}" height="{1}" fill="white"/>)"
      "\n",
      canvas::width, canvas::height, ink_colour, escape_markup(curves.title));
  svg += svg_text(canvas::left, 33, curves.title,
                  R"(font-size="18" font-weight="bold" fill="#1f2328")");
  svg += draw_axes(frame);
  svg += draw_curve(frame, curves.train, train_colour);
  svg += draw_legend_entry(canvas::left, "Training", train_colour);
  if (!curves.validation.empty()) {
    svg += draw_curve(frame, curves.validation, validation_colour);
    svg += draw_legend_entry(canvas::left + 104, "Validation", validation_colour);
  }
  if (std::ranges::none_of(losses, [](double loss) { return std::isfinite(loss); })) {
    svg += svg_text((canvas::left + canvas::right) / 2, (canvas::top + canvas::bottom) / 2,
                    "No epoch ended with a finite loss", R"(text-anchor="middle")");
  }
  return svg + draw_best_epoch(frame, curves) + "</svg>\n";
}

}  // namespace descent
