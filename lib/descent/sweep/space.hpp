#pragma once

#include "descent/settings/config.hpp"
#include "descent/sweep/tpe.hpp"

namespace descent {

/// The settings that a sweep may try. A point has a coordinate for each parameter, and then one for
/// each range inside a choice.
class Space {
 public:
  /// Throws InputError if the config has no `sweep`, or its method does not fit its parameters.
  explicit Space(const Config& config);

  /// With the method and the number of trials filled in.
  const SweepOptions& options() const { return options_; }
  std::size_t trials() const { return static_cast<std::size_t>(options_.trials.value_or(0)); }
  const std::vector<Dimension>& dimensions() const { return dimensions_; }

  /// For `grid` and `random`, a function of the trial's place alone. The last parameter of a grid
  /// changes fastest.
  Point point_of(std::size_t index) const;

  /// Every choice and both ends of every range, in all combinations or, if those are too many, in a
  /// large sample of them.
  std::vector<Point> corners() const;

  /// A map from each key to its value at the point.
  Value settings_at(const Point& point) const;

  /// The point with these settings, if there is one.
  std::optional<Point> point_with(const Value& settings) const;

  /// Makes these the first trials, as they were before the sweep grew. Each must be in the space.
  void begin_with(const std::vector<Value>& settings);
  /// How many such trials there are.
  std::size_t kept() const { return kept_; }

 private:
  void draw_points();
  Point grid_point(std::size_t index) const;
  const SweepParameter& inner_range(std::size_t axis) const;

  SweepOptions options_;
  std::int64_t seed_;
  std::vector<Dimension> dimensions_;
  std::vector<SweepParameter> inner_ranges_;
  /// The points of the first trials. A random or a grown grid sweep has all.
  std::vector<Point> listed_;
  std::size_t kept_ = 0;
};

}  // namespace descent
