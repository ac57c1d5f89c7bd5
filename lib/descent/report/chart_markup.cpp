#include "descent/report/chart_markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/markup.hpp"
#include "descent/report/text_table.hpp"

namespace descent {
namespace {

using Style = Series::Style;

/// After Okabe and Ito's palette, which colour-blind readers can tell apart. The last is for what
/// is faint. A page's style sheet replaces them in dark mode.
constexpr std::array<std::string_view, 9> palette{"#0072b2", "#d55e00", "#009e73",
                                                  "#b8569a", "#c98f00", "#3aa5dd",
                                                  "#6f55c9", "#7a6a53", "#a9b2bd"};
constexpr std::string_view ink = "#444c56";
/// Category names beyond so many characters in all are slanted.
constexpr std::size_t level_characters = 44;

bool has_dots(const Series& series) {
  return series.style == Style::dots || series.style == Style::faint_dots;
}

std::size_t colour_of(const Series& series) {
  const bool is_faint = series.style == Style::faint || series.style == Style::faint_dots;
  return is_faint ? palette.size() - 1 : series.colour % (palette.size() - 1);
}

std::string classes_of(const Series& series) {
  constexpr std::array names{"line", "dashed", "faint", "dots", "dots"};
  return fmt::format("{} c{}", names.at(static_cast<std::size_t>(series.style)), colour_of(series));
}

std::string stroke_of(const Series& series) {
  constexpr std::array widths{2.0, 1.5, 1.0, 7.0, 6.0};
  return fmt::format(R"(stroke="{}" stroke-width="{}"{})", palette.at(colour_of(series)),
                     series.y.size() == 1 ? 7 : widths.at(static_cast<std::size_t>(series.style)),
                     series.style == Style::dashed ? R"( stroke-dasharray="4 5")" : "");
}

bool is_plotted(const Series& series, std::size_t point) {
  return std::isfinite(series.x[point]) && std::isfinite(series.y[point]);
}

std::string svg_text(std::string_view attributes, std::string_view text) {
  return fmt::format("<text {}>{}</text>\n", attributes, escape_markup(text));
}

/// A chart on one scale. Its axes are placed in percent of their parent, and its curves in a box of
/// `width` by `height` that is stretched over that.
class Plot {
 public:
  Plot(const Chart& chart, Scale y_scale, double width, double height)
      : chart_(chart), width_(width), height_(height) {
    std::vector<double> xs;
    std::vector<double> ys = chart.y_extent;
    for (const Series& series : chart.series) {
      std::ranges::copy(series.x, std::back_inserter(chart.diagonal ? ys : xs));
      std::ranges::copy(series.y, std::back_inserter(ys));
      for (std::size_t i = 0; i < series.spread.size() && y_scale == Scale::linear; ++i) {
        ys.insert(ys.end(), {series.y[i] - series.spread[i], series.y[i] + series.spread[i]});
      }
    }
    std::erase_if(ys, [&](double y) { return y > chart.ceiling; });
    y_ = value_axis(ys, y_scale);
    const double parts = chart.x_scale == Scale::time ? 4 : 6;
    x_ = chart.categories.empty()
             ? value_axis(chart.diagonal ? ys : xs, chart.diagonal ? y_scale : chart.x_scale, parts)
             : category_axis(chart.categories);
  }

  bool is_logarithmic() const { return y_.logarithmic; }
  /// The pixels that the labels need beside and below the plot.
  double left_margin() const {
    std::size_t longest = slants_labels() ? 6 : 3;
    for (const Tick& tick : y_.ticks) {
      longest = std::max(longest, tick.label.size());
    }
    return 12 + 7 * static_cast<double>(longest);
  }
  double bottom_margin() const { return slants_labels() ? 84 : 42; }

  std::string markup() const {
    std::string curves;
    // Dots come with their foreground last, and lines with it first.
    const bool is_scatter = std::ranges::any_of(chart_.series, has_dots);
    for (std::size_t i = 0; i < chart_.series.size(); ++i) {
      curves += curve(is_scatter ? i : chart_.series.size() - 1 - i);
    }
    return fmt::format(R"({}{}<svg class="curves" viewBox="0 0 {} {}" preserveAspectRatio="none" )"
                       R"(overflow="visible" fill="none" stroke-linecap="round" )"
                       "stroke-linejoin=\"round\">\n{}</svg>\n",
                       axes(), guide(), width_, height_, curves);
  }

 private:
  bool slants_labels() const {
    return std::ranges::any_of(chart_.categories, [&](const std::string& name) {
      return name.size() * chart_.categories.size() > level_characters;
    });
  }

  std::string across(double value) const {
    return fmt::format("{:.2f}%", 100 * x_.fraction(value));
  }

  std::string axes() const {
    std::string lines = R"(<line x2="100%" y1="100%" y2="100%"/>)";
    std::string labels;
    for (const auto& [value, label] : y_.ticks) {
      const std::string top = fmt::format("{:.2f}%", 100 * (1 - y_.fraction(value)));
      lines += fmt::format(R"(<line x2="100%" y1="{0}" y2="{0}"/>)", top);
      labels += svg_text(fmt::format(R"(x="-8" y="{}" dy="4" text-anchor="end")", top), label);
    }
    for (const auto& [value, label] : x_.ticks) {
      labels += fmt::format(
          R"(<svg x="{}" y="100%" overflow="visible"><line class="grid" y2="5" stroke="#e4e7eb"/>{}</svg>)",
          across(value),
          slants_labels() ? svg_text(R"x(y="16" text-anchor="end" transform="rotate(-35 0 12)")x",
                                     shortened(label, 14))
                          : svg_text(R"(y="18" text-anchor="middle")", printable(label)));
    }
    labels += svg_text(
        fmt::format(R"(x="50%" y="100%" dy="{}" text-anchor="middle")", bottom_margin() - 6),
        shortened(chart_.x_label, 45) + (x_.logarithmic ? " (log scale)" : ""));
    return fmt::format("<g class=\"grid\" stroke=\"#e4e7eb\">{}</g>\n{}", lines, labels);
  }

  std::string guide() const {
    const std::string start =
        fmt::format(R"(<line class="guide" stroke="{}" stroke-dasharray="3 4")", ink);
    if (chart_.diagonal) {
      return start + R"( y1="100%" x2="100%"/>)";
    }
    if (!chart_.marker) {
      return {};
    }
    const auto& [value, label] = *chart_.marker;
    return fmt::format(R"({} x1="{}" x2="{}" y2="100%"/>{})", start, across(value), across(value),
                       svg_text(fmt::format(R"(x="{}" y="-5" text-anchor="{}")", across(value),
                                            x_.fraction(value) > 0.5 ? "end" : "start"),
                                label));
  }

  std::string point(const Series& series, std::size_t i, double deviations = 0) const {
    // The dots of one category are fanned out, so that they do not hide each other.
    const bool is_fanned = series.x.size() > chart_.categories.size() && !chart_.categories.empty();
    const double fan =
        is_fanned ? 0.4 * (std::fmod(0.618 * static_cast<double>(i) + 0.5, 1) - 0.5) : 0;
    const double y = series.y[i] + (deviations == 0 ? 0 : deviations * series.spread[i]);
    return fmt::format("{:.0f} {:.0f}", width_ * x_.fraction(series.x[i] + fan),
                       height_ * (1 - y_.fraction(y)));
  }

  std::string band(const Series& series) const {
    std::vector<std::string> upper;
    std::vector<std::string> lower;
    for (std::size_t i = 0; i < series.spread.size(); ++i) {
      if (is_plotted(series, i) && std::isfinite(series.spread[i])) {
        upper.push_back(point(series, i, 1));
        lower.push_back(point(series, i, -1));
      }
    }
    std::ranges::reverse(lower);
    return upper.empty()
               ? ""
               : fmt::format(R"(<path class="band" d="M{}L{}Z" fill="{}" fill-opacity="0.16"/>)",
                             join(upper, "L"), join(lower, "L"), palette.at(colour_of(series)));
  }

  std::string curve(std::size_t index) const {
    const Series& series = chart_.series[index];
    std::string steps;
    for (std::size_t i = 0; i < series.y.size(); ++i) {
      if (is_plotted(series, i)) {
        // A line of no length shows a point that stands alone.
        const bool is_joined = !has_dots(series) && i > 0 && is_plotted(series, i - 1);
        steps += is_joined ? 'L' + point(series, i) : 'M' + point(series, i) + "h0";
      }
    }
    return steps.empty()
               ? ""
               : fmt::format(
                     R"(<g class="{}" data-series="{}">{}<path class="curve" d="{}" {}/></g>)"
                     "\n",
                     classes_of(series), index, band(series), steps, stroke_of(series));
  }

  const Chart& chart_;
  double width_;
  double height_;
  Axis x_;
  Axis y_;
};

/// The places of the series that the legend lists.
std::vector<std::size_t> legend_of(const Chart& chart) {
  std::vector<std::size_t> listed;
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const Series& series = chart.series[i];
    listed.insert(listed.end(), series.style != Style::faint && !series.y.empty() ? 1 : 0, i);
  }
  return listed;
}

std::string hovered_number(double number) {
  return std::abs(number) >= 1e5 && std::abs(number) < 1e9 ? fmt::format("{:.0f}", number)
                                                           : fmt::format("{:.5g}", number);
}

/// What hovering shows of a series: its name, and the texts of its plotted points between tabs.
Value hovered_texts(const Chart& chart, const Series& series) {
  std::vector<std::string> xs;
  std::vector<std::string> ys;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < series.y.size(); ++i) {
    if (!is_plotted(series, i)) {
      continue;
    }
    const double x = series.x[i];
    const std::string number = chart.x_scale == Scale::time ? format_time(x) : hovered_number(x);
    xs.push_back(chart.categories.empty()
                     ? number
                     : printable(chart.categories[static_cast<std::size_t>(x)]));
    ys.push_back(hovered_number(series.y[i]));
    if (!series.labels.empty()) {
      labels.push_back(printable(series.labels[i]));
    }
  }
  return Value::list({series.name, join(xs, "\t"), join(ys, "\t"), join(labels, "\t")});
}

/// Without a `<`, nothing can end the script element or open a comment in it.
std::string script_json(const Value& value) {
  std::string safe;
  for (const char byte : to_json(value)) {
    safe += byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1);
  }
  return safe;
}

std::string plot_element(const Chart& chart, const Plot& plot, bool is_hidden) {
  return fmt::format(R"(<div class="plot{}" style="padding: 18px 14px {}px {}px"{}>)"
                     "<svg role=\"img\" aria-label=\"{}\">\n{}</svg></div>\n",
                     chart.diagonal ? " tall" : "", plot.bottom_margin(), plot.left_margin(),
                     is_hidden ? " hidden" : "", escape_markup(chart.title), plot.markup());
}

}  // namespace

std::string chart_svg(const Chart& chart) {
  constexpr double width = 800;
  constexpr double left = 88;
  constexpr double top = 84;
  constexpr double plot_width = 676;
  constexpr double plot_height = 336;
  constexpr double line_height = 19;
  const Plot plot(chart, chart.y_scale, plot_width, plot_height);
  std::string content =
      svg_text(
          fmt::format(R"(x="{}" y="33" font-size="18" font-weight="bold" fill="#1f2328")", left),
          chart.title) +
      svg_text(fmt::format(R"(x="{}" y="55")", left), chart.caption) +
      svg_text(fmt::format(R"x(x="{}" y="22" text-anchor="middle" transform="rotate(-90)")x",
                           -top - plot_height / 2),
               chart.y_label + (plot.is_logarithmic() ? " (log scale)" : "")) +
      fmt::format(R"(<svg x="{}" y="{}" width="{}" height="{}" overflow="visible">{}</svg>)", left,
                  top, plot_width, plot_height, plot.markup());
  // The legend is below the plot, where it covers nothing and has room for long names.
  double y = top + plot_height + plot.bottom_margin() + line_height / 2;
  for (const std::size_t index : legend_of(chart)) {
    const Series& series = chart.series[index];
    content +=
        fmt::format(R"(<path d="M{} {}h20" {}/>)", left, y, stroke_of(series)) +
        svg_text(fmt::format(R"(x="{}" y="{}")", left + 28, y + 4.5), shortened(series.name, 105));
    y += line_height;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{2}">)"
      "\n<title>{3}</title>\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n{4}</svg>\n",
      width, std::ceil(y), ink, escape_markup(chart.title), content);
}

std::string chart_figure(const Chart& chart) {
  constexpr double box = 999;
  const Plot linear(chart, Scale::linear, box, box);
  const Plot logarithmic(chart, Scale::logarithmic, box, box);
  const bool starts_logarithmic = Plot(chart, chart.y_scale, box, box).is_logarithmic();
  std::string content = plot_element(chart, linear, starts_logarithmic);
  if (logarithmic.is_logarithmic()) {
    content += plot_element(chart, logarithmic, !starts_logarithmic) +
               fmt::format(R"(<button class="log" aria-pressed="{}">log scale</button>)",
                           starts_logarithmic);
  }
  content += R"(<div class="legend">)";
  for (const std::size_t index :
       chart.series.size() > 1 ? legend_of(chart) : std::vector<std::size_t>()) {
    content += fmt::format(R"(<button data-series="{}" title="Show or hide" aria-pressed="true">)"
                           R"(<span class="key {}"></span>{}</button>)",
                           index, classes_of(chart.series[index]),
                           escape_markup(chart.series[index].name));
  }
  Value texts = Value::list();
  for (const Series& series : chart.series) {
    texts.push_back(hovered_texts(chart, series));
  }
  return fmt::format(
      "<figure><figcaption><h3>{}</h3><p>{}</p></figcaption>\n{}</div>\n"
      "<script type=\"application/json\">{}</script></figure>\n",
      escape_markup(chart.title), escape_markup(chart.caption), content,
      script_json(Value::list({chart.x_label, texts})));
}

}  // namespace descent
