#include "descent/report/svg_plot.hpp"

#include <fmt/format.h>

#include "descent/report/markup.hpp"

namespace descent {
namespace {

std::string svg_path(std::string_view steps, std::string_view colour, std::string_view attributes) {
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" {}/>)"
                     "\n",
                     steps, colour, attributes);
}

std::string draw_axes(const PlotFrame& frame, std::string_view across_label) {
  constexpr std::string_view centred = R"(text-anchor="middle")";
  std::string svg;
  std::string grid;
  for (const auto& [loss, label] : frame.losses.ticks) {
    grid += fmt::format("M{} {:.1f}H{}", canvas::left, frame.y(loss), canvas::right);
    svg += svg_text(canvas::left - 10, frame.y(loss) + 4.5, label, R"(text-anchor="end")");
  }
  std::string baseline = fmt::format("M{} {}H{}", canvas::left, canvas::bottom, canvas::right);
  for (const auto& [value, label] : frame.across.ticks) {
    baseline += fmt::format("M{:.1f} {}v5", frame.x(value), canvas::bottom);
    svg += svg_text(frame.x(value), canvas::bottom + 21, label, centred);
  }
  svg += svg_path(grid, grid_colour, "") + svg_path(baseline, ink_colour, "");
  svg += svg_text((canvas::left + canvas::right) / 2, canvas::height - 15, across_label, centred);
  return svg + svg_text(-(canvas::top + canvas::bottom) / 2, 22,
                        frame.losses.logarithmic ? "Loss (log scale)" : "Loss",
                        R"svg(text-anchor="middle" transform="rotate(-90)")svg");
}

}  // namespace

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)"
                     "\n",
                     x, y, attributes, escape_markup(text));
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

std::string svg_marker(const PlotFrame& frame, double value) {
  return svg_path(fmt::format("M{:.1f} {}V{}", frame.x(value), canvas::top, canvas::bottom),
                  ink_colour, R"(stroke-dasharray="3 4" opacity="0.6")");
}

std::string svg_plot(std::string_view title, const PlotFrame& frame, std::string_view across_label,
                     std::string_view content, double footer) {
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{2}">)"
      "\n<title>{3}</title>\n"
      R"(<rect width="{0}" height="{1}" fill="white"/>)"
      "\n",
      canvas::width, canvas::height + footer, ink_colour, escape_markup(title));
  svg += svg_text(canvas::left, 33, title, R"(font-size="18" font-weight="bold" fill="#1f2328")");
  return fmt::format("{}{}{}</svg>\n", svg, draw_axes(frame, across_label), content);
}

}  // namespace descent
