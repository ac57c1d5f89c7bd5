#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "descent/core/random.hpp"

namespace descent {

struct Dimension {
  /// 0 stands for a number in [0, 1).
  std::size_t choices = 0;
  /// For a range inside a choice, the axis of that choice and its index. The coordinate means
  /// nothing where another choice is made.
  std::optional<std::pair<std::size_t, std::size_t>> within{};

  bool is_active(const std::vector<double>& point) const {
    return !within || point[within->first] == static_cast<double>(within->second);
  }
};

/// One coordinate per dimension; a choice is its index.
using Point = std::vector<double>;

struct Observation {
  Point point;
  /// Lower is better; infinity for a failed trial. Only the order of the values matters.
  double badness = 0;
};

Point random_point(std::span<const Dimension> space, Random random);

/// The next `count` points to try, by the tree-structured Parzen estimator (Bergstra et
/// al., 2011; Watanabe, 2023), or at random while too little is known. Give each generation its own
/// `random`. In a space of choices alone, a point comes twice only when no other is left.
std::vector<Point> propose_generation(std::span<const Dimension> space,
                                      std::span<const Observation> finished, Random random,
                                      std::size_t count);

}  // namespace descent
