#include "descent/kernels/reduction.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "descent/kernels/vectorised.hpp"

namespace descent::kernels {

double sum_of_squares(std::span<const float> numbers) {
  return vectorised([=] {
    return sum_in_lanes<double>(numbers.size(), [=](std::size_t i) {
      const double number = numbers[i];
      return number * number;
    });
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

}  // namespace descent::kernels
