#include "descent/nn/knot_choice.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "descent/core/knots.hpp"

namespace descent::nn {
namespace {

struct ValueCount {
  float value;
  double count;
};

std::vector<ValueCount> count_values(ConstMatrix sample, std::size_t column) {
  // Halved, so that the distance between any two knots is finite.
  constexpr float largest = std::numeric_limits<float>::max() / 2;
  std::vector<float> values(sample.rows);
  for (std::size_t row = 0; row < sample.rows; ++row) {
    values[row] = std::clamp(sample(row, column), -largest, largest);
  }
  std::ranges::sort(values);
  std::vector<ValueCount> counts;
  for (const float value : values) {
    if (counts.empty() || value - counts.back().value >= min_knot_distance) {
      counts.push_back({value, 0});
    }
    ++counts.back().count;
  }
  return counts;
}

/// How many numbers a bin holds, once each value more frequent than that has a bin to itself.
double bin_size(std::vector<ValueCount> counts, double numbers, double bins) {
  const auto most_frequent = std::min(std::ssize(counts), static_cast<std::ptrdiff_t>(bins));
  std::ranges::partial_sort(counts, counts.begin() + most_frequent, std::greater(),
                            &ValueCount::count);
  for (const ValueCount& counted : counts) {
    if (counted.count <= numbers / bins || bins == 1) {
      break;
    }
    numbers -= counted.count;
    --bins;
  }
  return numbers / bins;
}

std::vector<float> knots_among(const std::vector<ValueCount>& counts, std::size_t numbers,
                               std::size_t bins) {
  const bool all_fit = counts.size() <= bins + 1;
  const double size =
      all_fit ? 1 : bin_size(counts, static_cast<double>(numbers), static_cast<double>(bins));
  std::vector<float> knots{counts.front().value};
  double filled = 0;
  for (std::size_t i = 1; i + 1 < counts.size() && knots.size() < bins; ++i) {
    filled += std::min(counts[i].count, size);
    if (filled >= size) {
      knots.push_back(counts[i].value);
      filled -= size;
    }
  }
  const float first = knots.front();
  knots.push_back(counts.size() > 1 ? counts.back().value : first + 1 + std::abs(first) / 2);
  return knots;
}

}  // namespace

void choose_knots(ConstMatrix sample, Matrix knots) {
  for (std::size_t column = 0; column < sample.cols; ++column) {
    const std::vector<float> chosen =
        knots_among(count_values(sample, column), sample.rows, knots.cols - 1);
    std::ranges::fill(knots.row(column), chosen.back());
    std::ranges::copy(chosen, knots.row(column).begin());
  }
}

}  // namespace descent::nn
