#include "descent/sweep/tpe.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "descent/sweep/tpe_density.hpp"

namespace descent {
namespace {

constexpr std::size_t tpe_random_trials = 8;
constexpr std::size_t tpe_candidates = 24;
constexpr double tpe_good_share = 0.15;
constexpr std::size_t tpe_most_good = 25;

struct GoodAndBad {
  /// The best comes first.
  std::vector<Point> good;
  std::vector<Point> bad;
};

/// A failed trial is never good, and the earlier trial wins a tie.
GoodAndBad split_by_badness(std::span<const Observation> finished) {
  GoodAndBad groups;
  std::vector<std::pair<double, std::size_t>> ranking;
  for (std::size_t index = 0; index < finished.size(); ++index) {
    if (std::isfinite(finished[index].badness)) {
      ranking.emplace_back(finished[index].badness, index);
    } else {
      groups.bad.push_back(finished[index].point);
    }
  }
  std::ranges::sort(ranking);
  const double share = std::ceil(tpe_good_share * static_cast<double>(finished.size()));
  const std::size_t good = std::min(static_cast<std::size_t>(share), tpe_most_good);
  for (const auto& [badness, index] : ranking) {
    (groups.good.size() < good ? groups.good : groups.bad).push_back(finished[index].point);
  }
  return groups;
}

/// Falling in a line, with a mean of 1. Ranks, unlike values, make a metric's scale irrelevant.
std::vector<double> weights_by_rank(std::size_t count) {
  std::vector<double> weights(count);
  for (std::size_t rank = 0; rank < count; ++rank) {
    weights[rank] = 2 * static_cast<double>(count - rank) / static_cast<double>(count + 1);
  }
  return weights;
}

/// Points that differ only in coordinates that mean nothing become equal.
Point canonical(std::span<const Dimension> space, Point point) {
  for (std::size_t axis = 0; axis < space.size(); ++axis) {
    point[axis] = space[axis].is_active(point) ? point[axis] : 0.5;
  }
  return point;
}

/// Draws from the good density, and takes the untried point with the largest good / bad, which is
/// the one with the largest expected improvement. If all draws are tried ones, it returns one.
Point max_promising(std::span<const Dimension> space, const GoodAndBad& groups,
                    const std::set<Point>& tried, Random random) {
  const ParzenDensity good(space, groups.good, weights_by_rank(groups.good.size()));
  const ParzenDensity bad(space, groups.bad, std::vector<double>(groups.bad.size(), 1));
  Point best;
  std::pair<bool, double> best_merit = {false, -std::numeric_limits<double>::infinity()};
  for (std::size_t draw = 0; draw < tpe_candidates; ++draw) {
    Point point = good.sample(random.fork(draw));
    const std::pair merit = {!tried.contains(canonical(space, point)),
                             good.log_density(point) - bad.log_density(point)};
    if (merit > best_merit) {
      best_merit = merit;
      best = std::move(point);
    }
  }
  return best;
}

/// Counts through the choices like an odometer, up to the first untried point or once around.
Point next_untried(std::span<const Dimension> space, const Point& start,
                   const std::set<Point>& tried) {
  Point point = start;
  while (tried.contains(canonical(space, point))) {
    for (std::size_t axis = 0; axis < space.size(); ++axis) {
      if (space[axis].choices == 0) {
        continue;
      }
      point[axis] = std::fmod(point[axis] + 1, static_cast<double>(space[axis].choices));
      if (point[axis] != 0) {
        break;
      }
    }
    if (point == start) {
      break;
    }
  }
  return point;
}

}  // namespace

Point random_point(std::span<const Dimension> space, Random random) {
  Point point;
  point.reserve(space.size());
  for (const Dimension& dimension : space) {
    point.push_back(dimension.choices == 0 ? random.uniform()
                                           : static_cast<double>(random.below(dimension.choices)));
  }
  return point;
}

std::vector<Point> propose_generation(std::span<const Dimension> space,
                                      std::span<const Observation> finished, Random random,
                                      std::size_t count) {
  GoodAndBad groups = split_by_badness(finished);
  const bool informed = finished.size() >= tpe_random_trials && !groups.good.empty();
  std::set<Point> tried;
  for (const Observation& observation : finished) {
    tried.insert(canonical(space, observation.point));
  }

  std::vector<Point> generation;
  for (std::size_t member = 0; member < count; ++member) {
    const Random stream = random.fork(member);
    const Point wanted =
        informed ? max_promising(space, groups, tried, stream) : random_point(space, stream);
    generation.push_back(next_untried(space, wanted, tried));
    tried.insert(canonical(space, generation.back()));
    // Counting a member as bad until its result is in sends the next one elsewhere.
    groups.bad.push_back(generation.back());
  }
  return generation;
}

}  // namespace descent
