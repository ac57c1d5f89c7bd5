#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "descent/core/thread_pool.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::kernels {

/// The sum of `term(i)` for i below `count`. A compiler may not reorder one sum, but it can run
/// several side by side; their number is fixed, so the bits are the same on every vector unit.
template <class Sum, class Term>
Sum sum_in_lanes(std::size_t count, const Term& term) {
  constexpr std::size_t lanes = 16;
  std::array<Sum, lanes> sums{};
  const std::size_t whole = count / lanes * lanes;
  for (std::size_t first = 0; first < whole; first += lanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      sums[lane] += term(first + lane);
    }
  }
  // Adding in halves takes four dependent additions instead of sixteen.
#pragma GCC unroll 4
  for (std::size_t half = lanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) {
      sums[lane] += sums[lane + half];
    }
  }
  Sum sum = sums[0];
  for (std::size_t i = whole; i < count; ++i) {
    sum += term(i);
  }
  return sum;
}

bool all_finite(std::span<const float> numbers, ThreadPool& pool = ThreadPool::solo());

/// sums[col] += term(row, col), in the order of the rows. Capture by value.
template <class Term>
void add_column_sums(std::size_t rows, std::size_t cols, float* sums, Term term) {
  vectorised([=] {
    // This many sums stay in registers.
    constexpr std::size_t held = 64;
    const std::size_t whole = cols / held * held;
    for (std::size_t first = 0; first < whole; first += held) {
      std::array<float, held> strip;
      std::copy_n(sums + first, held, strip.data());
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t col = 0; col < held; ++col) {
          strip[col] += term(row, first + col);
        }
      }
      std::copy_n(strip.data(), held, sums + first);
    }
    for (std::size_t row = 0; whole < cols && row < rows; ++row) {
      DESCENT_INDEPENDENT
      for (std::size_t col = whole; col < cols; ++col) {
        sums[col] += term(row, col);
      }
    }
  });
}

}  // namespace descent::kernels
