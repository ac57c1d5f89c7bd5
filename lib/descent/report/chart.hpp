#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/report/axis.hpp"

namespace descent {

struct Series {
  /// What is faint stands back, in grey; a faint line is not in the legend.
  enum class Style : std::uint8_t { line, dashed, faint, dots, faint_dots };

  std::string name;
  std::vector<double> x;
  /// A value that is not finite leaves a gap.
  std::vector<double> y;
  Style style = Style::line;
  /// An index into the page's palette.
  std::size_t colour = 0;
  /// For each point, what hovering shows in the name's place. May be empty.
  std::vector<std::string> labels{};
  /// For each point, how far a band reaches to each side of it. May be empty.
  std::vector<double> spread{};
};

/// What a chart shows. chart_markup.hpp draws it, for a page or as a file.
struct Chart {
  std::string title;
  std::string caption{};
  std::string x_label = "epoch";
  std::vector<Series> series{};
  /// On a page, the reader can switch it.
  Scale y_scale = Scale::linear;
  Scale x_scale = Scale::linear;
  /// If there are any, x is an index into these.
  std::vector<std::string> categories{};
  /// A vertical line.
  std::optional<Tick> marker{};
  /// Both axes get one range, and the line y = x.
  bool diagonal = false;
  /// A page leaves this to the title.
  std::string y_label{};
  /// Higher values do not stretch the y axis.
  double ceiling = HUGE_VAL;
  /// The y axis holds these too, so that several charts can share one.
  std::vector<double> y_extent{};
};

/// A line by epoch of about `max_points` points at most. Of a longer one, the ends and each
/// stretch's lowest and highest are kept.
Series epoch_series(std::string name, const std::vector<double>& values, std::size_t colour,
                    std::size_t max_points = 600);

/// The training and the validation loss by epoch. `best_epoch` counts from 1, and is 0 for none.
Chart loss_chart(const std::vector<double>& train, const std::vector<double>& validation,
                 std::size_t best_epoch);

/// "Validation accuracy" for a column of metrics.csv.
std::string curve_title(std::string name);

/// The items of a list, with NaN for null.
std::vector<double> numbers_in(const Value& list);

}  // namespace descent
