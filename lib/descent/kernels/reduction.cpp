#include "descent/kernels/reduction.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

#include "descent/kernels/vectorised.hpp"

namespace descent::kernels {

double sum_of_squares(std::span<const float> numbers) {
  return vectorised([=] {
    // A compiler may not reorder one sum, but it can run several side by side.
    constexpr std::size_t ways = 16;
    std::array<double, ways> sums{};
    const std::size_t whole = numbers.size() / ways * ways;
    for (std::size_t first = 0; first < whole; first += ways) {
      for (std::size_t way = 0; way < ways; ++way) {
        const double number = numbers[first + way];
        sums[way] += number * number;
      }
    }
    double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
    for (const double number : numbers.subspan(whole)) {
      sum += number * number;
    }
    return sum;
  });
}

bool all_finite(std::span<const float> numbers) {
  return vectorised([=] {
    // Only NaN and infinity have every exponent bit set.
    constexpr std::int32_t exponent = 0x7F800000;
    std::int32_t largest = 0;
    for (const float number : numbers) {
      largest = std::max(largest, std::bit_cast<std::int32_t>(number) & exponent);
    }
    return largest != exponent;
  });
}

void add_column_sums(ConstMatrix matrix, float* sums) {
  vectorised([=] {
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      DESCENT_INDEPENDENT
      for (std::size_t col = 0; col < matrix.cols; ++col) {
        sums[col] += matrix(row, col);
      }
    }
  });
}

}  // namespace descent::kernels
