#include "descent/sweep/tpe.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "descent/sweep/tpe_density.hpp"

namespace descent {
namespace {

using Landscape = double (*)(const Point&);

constexpr double failed_trial = std::numeric_limits<double>::infinity();

std::vector<Dimension> mixed_space() { return {{0}, {4}, {0}}; }

double mixed_bowl(const Point& point) {
  return std::pow(point[0] - 0.2, 2) + (point[1] == 2 ? 0 : 0.1) + std::pow(point[2] - 0.7, 2);
}

std::vector<Observation> tpe_search(const std::vector<Dimension>& space, Landscape landscape,
                                    std::size_t trials, int seed) {
  std::vector<Observation> finished;
  while (finished.size() < trials) {
    const Random random = Random(seed, "tpe").fork(finished.size());
    const std::vector<Point> generation = propose_generation(space, finished, random, 4);
    REQUIRE(generation.size() == 4);
    for (const Point& point : generation) {
      finished.push_back({point, landscape(point)});
    }
  }
  return finished;
}

std::vector<Point> points_tried(const std::vector<Observation>& finished) {
  std::vector<Point> points(finished.size());
  std::ranges::transform(finished, points.begin(), &Observation::point);
  return points;
}

TEST_CASE("TPE's points follow from the seed and the order of the results") {
  const auto points = points_tried(tpe_search(mixed_space(), mixed_bowl, 24, 1));
  const Landscape rescaled = [](const Point& point) { return std::log(mixed_bowl(point)); };
  CHECK(points == points_tried(tpe_search(mixed_space(), mixed_bowl, 24, 1)));
  CHECK(points == points_tried(tpe_search(mixed_space(), rescaled, 24, 1)));
  CHECK(points != points_tried(tpe_search(mixed_space(), mixed_bowl, 24, 2)));
}

TEST_CASE("TPE clearly beats random search") {
  constexpr int seeds = 20;
  constexpr std::size_t trials = 60;
  int fivefold_wins = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    double random_best = failed_trial;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const Point point = random_point(mixed_space(), Random(seed, "random").fork(trial));
      random_best = std::min(random_best, mixed_bowl(point));
    }
    const auto finished = tpe_search(mixed_space(), mixed_bowl, trials, seed);
    const double best = std::ranges::min(finished, {}, &Observation::badness).badness;
    fivefold_wins += 5 * best < random_best ? 1 : 0;
  }
  CHECK(fivefold_wins >= 15);
}

TEST_CASE("TPE stays inside the space when the best lies in a corner") {
  const Landscape slope = [](const Point& point) { return point[0] - point[1] - point[2]; };
  for (const Point& point : points_tried(tpe_search(mixed_space(), slope, 60, 0))) {
    CHECK((point[0] >= 0 && point[0] < 1 && point[2] >= 0 && point[2] < 1));
    CHECK(std::set<double>{0, 1, 2, 3}.contains(point[1]));
  }
}

TEST_CASE("TPE tries every combination of choices before it repeats one") {
  const Landscape sum = [](const Point& point) { return point[0] + point[2] + point[3]; };
  const auto points = points_tried(tpe_search({{3}, {1}, {5}, {2}}, sum, 40, 0));
  CHECK(std::set(points.begin(), points.begin() + 30).size() == 30);
  CHECK(std::set(points.begin(), points.end()).size() == 30);
}

TEST_CASE("TPE moves away from failed trials") {
  const Landscape cliff = [](const Point& point) {
    return point[0] > 0.4 ? failed_trial : mixed_bowl(point);
  };
  const auto finished = tpe_search(mixed_space(), cliff, 60, 0);
  // Random search would fail in 36 of them.
  CHECK(std::ranges::count(finished, failed_trial, &Observation::badness) < 20);
}

TEST_CASE("TPE keeps looking when all trials fail or tie") {
  const Landscape failing = [](const Point&) { return failed_trial; };
  const Landscape undefined = [](const Point&) { return std::nan(""); };
  const Landscape flat = [](const Point&) { return 1.0; };
  for (const Landscape landscape : {failing, undefined, flat}) {
    const auto points = points_tried(tpe_search(mixed_space(), landscape, 24, 0));
    CHECK(std::set(points.begin(), points.end()).size() == 24);
  }
}

TEST_CASE("a Parzen density integrates to one and describes its own samples") {
  const std::vector<Dimension> space = {{0}, {3}};
  const std::vector<Point> points = {{0.02, 0}, {0.1, 0}, {0.9, 2}};
  const ParzenDensity density(space, points, std::vector{1.5, 1.0, 0.5});

  constexpr int steps = 1000;
  double whole = 0;
  double corner = 0;
  for (int step = 0; step < steps; ++step) {
    const double x = (step + 0.5) / steps;
    for (const double choice : {0, 1, 2}) {
      const double mass = std::exp(density.log_density({x, choice})) / steps;
      whole += mass;
      corner += x < 0.2 && choice == 0 ? mass : 0;
    }
  }
  CHECK(std::abs(whole - 1) < 1e-5);

  constexpr int draws = 20000;
  double hits = 0;
  for (int draw = 0; draw < draws; ++draw) {
    const Point point = density.sample(Random(0, "parzen").fork(draw));
    hits += point[0] < 0.2 && point[1] == 0 ? 1 : 0;
  }
  CHECK(std::abs(hits / draws - corner) < 0.01);  // Three standard errors.
}

}  // namespace
}  // namespace descent
