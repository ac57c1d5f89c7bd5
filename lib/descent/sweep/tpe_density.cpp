#include "descent/sweep/tpe_density.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace descent {
namespace {

constexpr double narrowest_kernel = 0.03;

/// Each point's distance to the farther of its two neighbours along one axis, so that kernels are
/// wide where points are sparse. The floor keeps a handful of points from closing the search.
std::vector<double> kernel_widths(std::span<const Point> points, const Dimension& dimension,
                                  std::size_t axis) {
  std::vector<double> sorted = {0.5};  // The uniform density's centre counts as a neighbour.
  for (const Point& point : points) {
    sorted.insert(sorted.end(), dimension.is_active(point) ? 1 : 0, point[axis]);
  }
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  const double floor = std::max(narrowest_kernel, 1 / (count * count));

  std::vector<double> widths;
  widths.reserve(points.size());
  for (const Point& point : points) {
    if (!dimension.is_active(point)) {
      widths.push_back(0);
      continue;
    }
    const auto place = std::ranges::lower_bound(sorted, point[axis]);
    const double left = place == sorted.begin() ? 0 : *place - place[-1];
    const double right = place + 1 == sorted.end() ? 0 : place[1] - *place;
    widths.push_back(std::max({left, right, floor}));
  }
  return widths;
}

/// As if each choice had been seen once besides the points.
double redraw_chance(std::size_t choices, std::size_t points) {
  return static_cast<double>(choices) / static_cast<double>(choices + points);
}

/// The integral of exp(-((x - centre) / width)^2 / 2) over [0, 1].
double gaussian_area(double centre, double width) {
  const double unit = width * std::numbers::sqrt2;
  const double mass = (std::erf(centre / unit) + std::erf((1 - centre) / unit)) / 2;
  return mass * unit / std::numbers::inv_sqrtpi;
}

/// A width is at most 1, so at least a third of the draws land inside.
double cut_gaussian(double centre, double width, Random& random) {
  while (true) {
    const double value = centre + width * random.normal();
    if (value >= 0 && value < 1) {
      return value;
    }
  }
}

}  // namespace

ParzenDensity::ParzenDensity(std::span<const Dimension> space, std::span<const Point> points,
                             std::span<const double> weights)
    : space_(space.begin(), space.end()) {
  for (std::size_t index = 0; index < points.size(); ++index) {
    kernels_.push_back({points[index], {}, weights[index], std::log(weights[index])});
    total_weight_ += weights[index];
  }
  for (std::size_t axis = 0; axis < space.size(); ++axis) {
    if (const std::size_t choices = space[axis].choices; choices > 0) {
      log_uniform_ -= std::log(static_cast<double>(choices));
      for (Kernel& kernel : kernels_) {
        kernel.spread.push_back(redraw_chance(choices, points.size()));
      }
      continue;
    }
    const std::vector<double> widths = kernel_widths(points, space[axis], axis);
    for (std::size_t index = 0; index < points.size(); ++index) {
      kernels_[index].spread.push_back(widths[index]);
      if (widths[index] > 0) {
        kernels_[index].log_scale -= std::log(gaussian_area(points[index][axis], widths[index]));
      }
    }
  }
}

Point ParzenDensity::sample(Random random) const {
  double position = random.uniform() * total_weight_;
  for (const Kernel& kernel : kernels_) {
    position -= kernel.weight;
    if (position < 0) {
      return sample_kernel(kernel, random);
    }
  }
  return random_point(space_, random);
}

double ParzenDensity::log_density(const Point& point) const {
  std::vector<double> terms = {log_uniform_};
  for (const Kernel& kernel : kernels_) {
    terms.push_back(log_term(kernel, point));
  }
  const double largest = std::ranges::max(terms);
  double sum = 0;
  for (const double term : terms) {
    sum += std::exp(term - largest);
  }
  return largest + std::log(sum / total_weight_);
}

double ParzenDensity::log_term(const Kernel& kernel, const Point& point) const {
  double term = kernel.log_scale;
  for (std::size_t axis = 0; axis < space_.size(); ++axis) {
    const double spread = kernel.spread[axis];
    if (spread == 0) {
      continue;
    }
    if (!space_[axis].is_active(point)) {
      // The kernel is integrated over a coordinate that means nothing.
      term += std::log(gaussian_area(kernel.centre[axis], spread));
    } else if (space_[axis].choices == 0) {
      const double distance = (point[axis] - kernel.centre[axis]) / spread;
      term -= distance * distance / 2;
    } else {
      const double kept = point[axis] == kernel.centre[axis] ? 1 - spread : 0;
      term += std::log(kept + spread / static_cast<double>(space_[axis].choices));
    }
  }
  return term;
}

Point ParzenDensity::sample_kernel(const Kernel& kernel, Random random) const {
  Point point = kernel.centre;
  for (std::size_t axis = 0; axis < space_.size(); ++axis) {
    if (space_[axis].choices == 0) {
      point[axis] = kernel.spread[axis] == 0
                        ? random.uniform()
                        : cut_gaussian(point[axis], kernel.spread[axis], random);
    } else if (random.uniform() < kernel.spread[axis]) {
      point[axis] = static_cast<double>(random.below(space_[axis].choices));
    }
  }
  return point;
}

}  // namespace descent
