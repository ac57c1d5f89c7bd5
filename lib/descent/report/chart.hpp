#pragma once

#include <string>
#include <vector>

#include "descent/core/value.hpp"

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
};

/// What assets/chart.js draws.
struct Chart {
  std::string title;
  std::string caption{};
  std::string x_label = "epoch";
  std::vector<Series> series{};
  /// How the y axis starts; the reader can switch it.
  bool log_y = false;
  bool log_x = false;
  /// If there are any, x is an index into these.
  std::vector<std::string> categories{};
  /// Marked by a vertical line, unless 0.
  std::int64_t best_epoch = 0;
  /// Both axes get one range, and the line y = x.
  bool diagonal = false;

  /// Safe inside a script element, whatever the names hold.
  std::string to_json() const;
};

/// A line by epoch of about `max_points` points at most. Of a longer one, the ends and each
/// stretch's lowest and highest are kept.
Series epoch_series(std::string name, const std::vector<double>& values, std::size_t colour,
                    std::size_t max_points = 600);

/// "Validation accuracy" for a column of metrics.csv.
std::string curve_title(std::string name);

/// The items of a list, with NaN for null.
std::vector<double> numbers_in(const Value& list);

}  // namespace descent
