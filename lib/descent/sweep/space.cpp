#include "descent/sweep/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

using Kind = SweepParameter::Kind;

/// How many values a grid gives it; 0 for a range of real numbers, and for choices that hold
/// ranges.
double grid_steps(const SweepParameter& parameter) {
  if (parameter.kind == Kind::choices) {
    const bool holds_ranges =
        !std::ranges::all_of(parameter.inner, &std::vector<SweepParameter>::empty);
    return holds_ranges ? 0 : static_cast<double>(parameter.values.size());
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

/// The inverse of `value_at` for a range; empty for a value outside it.
std::optional<double> coordinate_in(const SweepParameter& range, const Value& value) {
  const double low = range.values[0].number();
  const double high = range.values[1].number();
  if (!value.is_number() || value.number() < low || value.number() > high) {
    return std::nullopt;
  }
  const double end = range.is_whole() ? high + 1 : high;
  const double number = value.number() + (range.is_whole() ? 0.5 : 0);
  return range.is_logarithmic() ? std::log(number / low) / std::log(end / low)
                                : (number - low) / (end - low);
}

/// The part of a choice at a dotted path; null if it has none.
Value* part_at(Value& choice, const std::string& path) {
  Value* part = &choice;
  for (const std::string& name : path.empty() ? std::vector<std::string>() : split(path, '.')) {
    const bool is_index = part != nullptr && part->is_list() &&
                          name.find_first_not_of("0123456789") == std::string::npos;
    part = is_index && std::stoul(name) < part->items().size() ? &part->items()[std::stoul(name)]
           : part != nullptr                                   ? part->find(name)
                                                               : nullptr;
  }
  return part;
}

void settle_method(SweepOptions& options, const Config& config) {
  constexpr std::int64_t usual_trials = 32;
  double grid = 1;
  bool all_choices = true;
  Problems problems;
  for (const SweepParameter& parameter : options.parameters.list) {
    grid *= grid_steps(parameter);
    all_choices = all_choices && parameter.kind == Kind::choices && grid_steps(parameter) > 0;
    if (options.method == SweepMethod::grid && grid_steps(parameter) == 0) {
      problems.add(
          parameter.values[0].origin(), "sweep.parameters." + parameter.key,
          "a grid needs a list of plain choices or an `integer` range; list the values, or use "
          "method: random");
    }
  }
  if (options.method == SweepMethod::automatic) {
    const bool covers_grid = !options.trials || static_cast<double>(*options.trials) >= grid;
    options.method = all_choices && covers_grid ? SweepMethod::grid : SweepMethod::random;
  }
  if (options.method == SweepMethod::grid) {
    if (grid > static_cast<double>(options.trials.value_or(SweepOptions::largest_grid))) {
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
  for (std::size_t axis = 0; axis < options_.parameters.list.size(); ++axis) {
    const auto& inner = options_.parameters.list[axis].inner;
    for (std::size_t choice = 0; choice < inner.size(); ++choice) {
      dimensions_.insert(dimensions_.end(), inner[choice].size(), {0, std::pair(axis, choice)});
      inner_ranges_.insert(inner_ranges_.end(), inner[choice].begin(), inner[choice].end());
    }
  }
  if (options_.method == SweepMethod::random) {
    draw_points();
  }
}

const SweepParameter& Space::inner_range(std::size_t axis) const {
  return inner_ranges_.at(axis - options_.parameters.list.size());
}

void Space::begin_with(const std::vector<Value>& settings) {
  listed_.clear();
  std::set<std::string> seen;
  for (const Value& one : settings) {
    const std::optional<Point> point = point_with(one);
    if (!point) {
      throw InputError(
          fmt::format("sweep.parameters: a sweep can only grow, and the trial with {} is no longer "
                      "in it; undo that, or start anew with --overwrite or another --out",
                      to_json(one)));
    }
    seen.insert(to_json(settings_at(listed_.emplace_back(*point))));
  }
  kept_ = listed_.size();
  if (options_.method == SweepMethod::random) {
    draw_points();
  }
  for (std::size_t index = 0; options_.method == SweepMethod::grid && index < trials(); ++index) {
    if (Point point = grid_point(index); !seen.contains(to_json(settings_at(point)))) {
      listed_.push_back(std::move(point));
    }
  }
  options_.trials = std::max(options_.trials.value_or(0), std::ssize(listed_));
}

std::optional<Point> Space::point_with(const Value& settings) const {
  Point point(dimensions_.size(), 0.5);
  const std::vector<SweepParameter>& parameters = options_.parameters.list;
  for (std::size_t axis = 0; axis < parameters.size(); ++axis) {
    const Value* found = settings.find(parameters[axis].key);
    Value wanted = found != nullptr ? *found : Value();
    const auto fits = [&](double coordinate) {
      point[axis] = coordinate;
      for (std::size_t inner = parameters.size(); inner < point.size(); ++inner) {
        const Value* part = part_at(wanted, inner_range(inner).key);
        if (dimensions_[inner].within->first == axis && dimensions_[inner].is_active(point) &&
            part != nullptr) {
          point[inner] = coordinate_in(inner_range(inner), *part).value_or(0.5);
        }
      }
      return settings_at(point).at(parameters[axis].key) == wanted;
    };
    const std::size_t choices = dimensions_[axis].choices;
    if (choices > 0 ? std::ranges::none_of(
                          std::views::iota(std::size_t{0}, choices),
                          [&](std::size_t choice) { return fits(static_cast<double>(choice)); })
                    : !fits(coordinate_in(parameters[axis], wanted).value_or(0.5))) {
      return std::nullopt;
    }
  }
  return settings.entries().size() == parameters.size() ? std::optional(point) : std::nullopt;
}

void Space::draw_points() {
  std::set<std::string> seen;
  for (const Point& point : listed_) {
    seen.insert(to_json(settings_at(point)));
  }
  // Among n settings the last new one takes about n draws. Beyond many times that, there is none.
  const std::size_t max_draws = 1000 + 20 * trials();
  for (std::size_t draw = 0; listed_.size() < trials() && draw < max_draws;) {
    const Random stream = Random(seed_, "trials").fork(listed_.size());
    Point point = random_point(dimensions_, draw == 0 ? stream : stream.fork(draw));
    ++draw;
    if (options_.with_replacement || seen.insert(to_json(settings_at(point))).second) {
      listed_.push_back(std::move(point));
      draw = 0;
    }
  }
  options_.trials = std::ssize(listed_);
}

Point Space::point_of(std::size_t index) const {
  if (index < listed_.size()) {
    return listed_[index];
  }
  return options_.method == SweepMethod::grid
             ? grid_point(index)
             : random_point(dimensions_, Random(seed_, "trials").fork(index));
}

Point Space::grid_point(std::size_t index) const {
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
  // Ends of ranges in choices that are not made change nothing.
  std::set<std::string> seen;
  std::erase_if(
      points, [&](const Point& point) { return !seen.insert(to_json(settings_at(point))).second; });
  return points;
}

Value Space::settings_at(const Point& point) const {
  Value settings = Value::map();
  const std::vector<SweepParameter>& parameters = options_.parameters.list;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    if (axis < parameters.size()) {
      settings.set(parameters[axis].key, value_at(parameters[axis], point[axis]));
    } else if (dimensions_[axis].is_active(point)) {
      Value& choice = settings.entries()[dimensions_[axis].within->first].value;
      *part_at(choice, inner_range(axis).key) = value_at(inner_range(axis), point[axis]);
    }
  }
  return settings;
}

}  // namespace descent
