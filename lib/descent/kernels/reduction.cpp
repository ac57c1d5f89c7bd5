#include "descent/kernels/reduction.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "descent/kernels/elementwise.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::kernels {

bool all_finite(std::span<const float> numbers, ThreadPool& pool) {
  std::atomic<bool> all = true;
  pool.run_blocks(numbers.size(), element_block, [&](std::size_t first, std::size_t count) {
    // Only NaN and infinity have every exponent bit set.
    constexpr std::int32_t exponent = 0x7F800000;
    const std::int32_t largest = vectorised([block = numbers.subspan(first, count)] {
      std::int32_t found = 0;
#pragma GCC unroll 4
      for (const float number : block) {
        found = std::max(found, std::bit_cast<std::int32_t>(number) & exponent);
      }
      return found;
    });
    if (largest == exponent) {
      all = false;
    }
  });
  return all;
}

}  // namespace descent::kernels
