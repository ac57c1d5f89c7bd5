#pragma once

#include <string>

#include "descent/report/chart.hpp"

namespace descent {

// All charts are drawn here, as SVG. A page's script only adds hovering and switching.

/// A self-contained image.
std::string chart_svg(const Chart& chart);

/// A page's `figure` element, which stretches to any width. If a logarithmic y axis would show
/// something else, it holds the plot on both scales.
std::string chart_figure(const Chart& chart);

}  // namespace descent
