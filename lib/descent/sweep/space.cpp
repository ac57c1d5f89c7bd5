#include "descent/sweep/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

using Kind = SweepParameter::Kind;

/// How many values a grid gives it; 0 for a range of real numbers.
double grid_steps(const SweepParameter& parameter) {
  if (parameter.kind == Kind::choices) {
    return static_cast<double>(parameter.values.size());
  }
  return parameter.kind == Kind::integer
             ? parameter.values[1].number() - parameter.values[0].number() + 1
             : 0;
}

/// Six digits are more than a search can tell apart, and easy to read and to type again.
double rounded(double number) {
  double result = 0;
  const std::string digits = fmt::format("{:.6g}", number);
  std::from_chars(digits.data(), digits.data() + digits.size(), result);
  return result;
}

Value value_at(const SweepParameter& parameter, double coordinate) {
  if (parameter.kind == Kind::choices) {
    return parameter.values.at(static_cast<std::size_t>(coordinate));
  }
  const double low = parameter.values[0].number();
  const double high = parameter.values[1].number();
  const bool is_whole = parameter.is_whole();
  // A whole number n stands for all of [n, n + 1).
  const double end = is_whole ? high + 1 : high;
  const double number = parameter.is_logarithmic() ? low * std::pow(end / low, coordinate)
                                                   : std::lerp(low, end, coordinate);
  Value value = is_whole
                    ? Value(static_cast<std::int64_t>(std::clamp(std::floor(number), low, high)))
                    : Value(std::clamp(rounded(number), low, high));
  return value.from(parameter.values[0].origin());
}

void settle_method(SweepOptions& options, const Config& config) {
  constexpr double largest_grid = 1e5;
  constexpr std::int64_t usual_trials = 32;
  double grid = 1;
  bool all_choices = true;
  Problems problems;
  for (const SweepParameter& parameter : options.parameters.list) {
    grid *= grid_steps(parameter);
    all_choices = all_choices && parameter.kind == Kind::choices;
    if (options.method == SweepMethod::grid && grid_steps(parameter) == 0) {
      problems.add(parameter.values[0].origin(), "sweep.parameters." + parameter.key,
                   "a grid needs a list of choices or an `integer` range; list the values, or use "
                   "method: random");
    }
  }
  if (options.method == SweepMethod::automatic) {
    const bool covers_grid = !options.trials || static_cast<double>(*options.trials) >= grid;
    options.method = all_choices && covers_grid ? SweepMethod::grid : SweepMethod::random;
  }
  if (options.method == SweepMethod::grid) {
    if (grid > (options.trials ? static_cast<double>(*options.trials) : largest_grid)) {
      config.report(
          problems, "sweep.trials",
          fmt::format("the grid has {} points; raise sweep.trials to run them all, or use "
                      "method: random for a sample",
                      format_count(grid)));
    }
    problems.throw_if_any();
    options.trials = static_cast<std::int64_t>(grid);
  }
  options.trials = options.trials.value_or(usual_trials);
}

SweepOptions settled_options(const Config& config) {
  if (!config.run.sweep) {
    throw InputError(
        config.tree.origin().describe() +
        ": there is no `sweep` section; add one such as\n"
        "  sweep: {parameters: {optimizer.learning_rate: {log_uniform: [1e-4, 1e-1]}}}");
  }
  SweepOptions options = *config.run.sweep;
  settle_method(options, config);
  return options;
}

}  // namespace

Space::Space(const Config& config) : options_(settled_options(config)), seed_(config.run.seed) {
  for (const SweepParameter& parameter : options_.parameters.list) {
    dimensions_.push_back({parameter.kind == Kind::choices ? parameter.values.size() : 0});
  }
  if (options_.method == SweepMethod::random) {
    draw_points();
  }
}

void Space::draw_points() {
  std::set<std::string> seen;
  // Among n settings the last new one takes about n draws. Beyond many times that, there is none.
  const std::size_t max_draws = 1000 + 20 * trials();
  for (std::size_t draw = 0; drawn_.size() < trials() && draw < max_draws;) {
    const Random stream = Random(seed_, "trials").fork(drawn_.size());
    Point point = random_point(dimensions_, draw == 0 ? stream : stream.fork(draw));
    ++draw;
    if (options_.with_replacement || seen.insert(to_json(settings_at(point))).second) {
      drawn_.push_back(std::move(point));
      draw = 0;
    }
  }
  options_.trials = std::ssize(drawn_);
}

Point Space::point_of(std::size_t index) const {
  if (options_.method == SweepMethod::random) {
    return drawn_.at(index);
  }
  if (options_.method == SweepMethod::tpe) {
    return random_point(dimensions_, Random(seed_, "trials").fork(index));
  }
  Point point(dimensions_.size());
  for (std::size_t axis = point.size(); axis-- > 0;) {
    const double steps = grid_steps(options_.parameters.list[axis]);
    const auto step = static_cast<double>(index % static_cast<std::size_t>(steps));
    point[axis] = dimensions_[axis].choices > 0 ? step : (step + 0.5) / steps;
    index /= static_cast<std::size_t>(steps);
  }
  return point;
}

std::vector<Point> Space::corners() const {
  constexpr std::size_t most = 1000;
  std::vector<Point> points(1);
  Random random(seed_, "corners");
  for (const Dimension& dimension : dimensions_) {
    const std::size_t values = dimension.choices > 0 ? dimension.choices : 2;
    const std::size_t copies = points.size() * values <= most ? values : 1;
    std::vector<Point> extended;
    random.shuffle(std::span(points));
    for (std::size_t i = 0; i < std::max(points.size() * copies, values); ++i) {
      extended.push_back(points[i / copies % points.size()]);
      extended.back().push_back(static_cast<double>(i % values));
    }
    points = std::move(extended);
  }
  return points;
}

Value Space::settings_at(const Point& point) const {
  Value settings = Value::map();
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const SweepParameter& parameter = options_.parameters.list[axis];
    settings.set(parameter.key, value_at(parameter, point[axis]));
  }
  return settings;
}

}  // namespace descent
