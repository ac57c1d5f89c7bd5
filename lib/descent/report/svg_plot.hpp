#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "descent/report/axis.hpp"

// The parts of a plot of losses, as a self-contained SVG image.
namespace descent {

/// The image's size and the edges of the area that the curves are drawn in, in pixels.
namespace canvas {
inline constexpr double width = 800;
inline constexpr double height = 480;
inline constexpr double left = 88;
inline constexpr double right = width - 36;
inline constexpr double top = 84;
inline constexpr double bottom = height - 60;
inline constexpr double legend = 60;
}  // namespace canvas

// Okabe and Ito's blue and vermilion stay apart for colour-blind readers.
inline constexpr std::string_view train_colour = "#0072b2";
inline constexpr std::string_view validation_colour = "#d55e00";
inline constexpr std::string_view ink_colour = "#444c56";
inline constexpr std::string_view grid_colour = "#e4e7eb";

struct PlotFrame {
  Axis across;
  Axis losses;

  double x(double value) const {
    return std::lerp(canvas::left, canvas::right, across.fraction(value));
  }
  double y(double loss) const {
    return std::lerp(canvas::bottom, canvas::top, losses.fraction(loss));
  }
};

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = {});
std::string svg_curve(std::string_view steps, std::string_view colour);
std::string svg_dot(double x, double y, double radius, std::string_view fill,
                    std::string_view outline);
/// A dashed line across the plot, at this value of the horizontal axis.
std::string svg_marker(const PlotFrame& frame, double value);

/// The whole image: the title, the axes, and the content over them. It is taller by
/// `footer` pixels, for content below the axes.
std::string svg_plot(std::string_view title, const PlotFrame& frame, std::string_view across_label,
                     std::string_view content, double footer = 0);

}  // namespace descent
