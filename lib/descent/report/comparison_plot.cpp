#include "descent/report/comparison_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"
#include "descent/report/chart.hpp"
#include "descent/report/svg_plot.hpp"
#include "descent/report/text_table.hpp"
#include "descent/run/run_record.hpp"

namespace descent {
namespace {

/// Okabe and Ito's palette, without its faint yellow.
constexpr std::array<std::string_view, 7> band_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                       "#e69f00", "#56b4e9", "#000000"};

struct Band {
  std::string label;
  std::vector<double> mean;
  std::vector<double> spread;
};

/// About one epoch for each pixel, and the last.
std::vector<std::size_t> drawn_epochs(std::size_t count) {
  std::vector<std::size_t> epochs;
  for (std::size_t epoch = 0; epoch + 1 < count; epoch += 1 + count / 700) {
    epochs.push_back(epoch);
  }
  epochs.push_back(count - 1);
  return epochs;
}

std::string draw_band(const PlotFrame& frame, const Band& band, std::string_view colour) {
  std::vector<std::string> line;
  std::vector<std::string> upper;
  std::vector<std::string> lower;
  for (const std::size_t epoch : drawn_epochs(band.mean.size())) {
    const auto point = [&](double deviations) {
      return fmt::format(
          "{:.1f} {:.1f}", frame.x(static_cast<double>(epoch + 1)),
          frame.y(std::max(frame.losses.low, band.mean[epoch] + deviations * band.spread[epoch])));
    };
    if (std::isfinite(band.mean[epoch])) {
      line.push_back(point(0));
      upper.push_back(point(1));
      lower.push_back(point(-1));
    }
  }
  std::ranges::reverse(lower);
  return fmt::format(R"(<path d="M{}L{}Z" fill="{}" fill-opacity="0.16"/>)"
                     "\n{}",
                     join(upper, "L"), join(lower, "L"), colour,
                     svg_curve(fmt::format("M{}h0", join(line, "L")), colour));
}

std::string label_of_group(const ComparedGroup& group) {
  const bool says_it = group.best_label.empty() || group.name.starts_with(group.best_label);
  return fmt::format("{} ({})", says_it ? group.name : group.best_label, name_of(group.verdict));
}

}  // namespace

std::string comparison_svg(const Comparison& comparison) {
  const std::string loss = comparison.metric == "train_loss" ? "train_loss" : "validation_loss";
  std::vector<Band> bands;
  std::vector<double> values;
  std::size_t epochs = 1;
  for (const ComparedGroup& group : comparison.groups) {
    if (bands.size() == band_colours.size() || group.runs.empty()) {
      break;
    }
    const auto [mean, spread] = Curves::read_repeats(group.runs);
    if (!mean[loss].empty()) {
      const Band& band = bands.emplace_back(Band{label_of_group(group), mean[loss], spread[loss]});
      values.insert(values.end(), band.mean.begin(), band.mean.end());
      epochs = std::max(epochs, band.mean.size());
    }
  }
  const PlotFrame frame{counting_axis(epochs), value_axis(values)};
  // The legend is below the plot, where it covers nothing and has room for long labels.
  constexpr double line_height = 19;
  std::string svg;
  for (std::size_t i = bands.size(); i-- > 0;) {
    const double y = canvas::height + 8 + line_height * static_cast<double>(i);
    svg += draw_band(frame, bands[i], band_colours.at(i)) +
           svg_curve(fmt::format("M{} {}h20", canvas::left, y - 4.5), band_colours.at(i)) +
           svg_text(canvas::left + 28, y, shortened(bands[i].label, 105));
  }
  const std::size_t repeats = comparison.groups.front().runs.size();
  const std::size_t all = comparison.groups.size();
  svg += svg_text(
      canvas::left, canvas::legend,
      fmt::format(
          "{}{}",
          repeats > 1 ? fmt::format("Mean and standard deviation of {} repeats.", repeats)
                      : "One run each.",
          bands.size() < all ? fmt::format(" The best {} of {} groups.", bands.size(), all) : ""));
  return svg_plot(curve_title(loss), frame, "Epoch", svg,
                  line_height * static_cast<double>(bands.size()));
}

}  // namespace descent
