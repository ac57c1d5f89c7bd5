#pragma once

#include <array>
#include <numeric>
#include <span>

#include "descent/core/matrix.hpp"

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
  Sum sum = std::accumulate(sums.begin(), sums.end(), Sum{0});
  for (std::size_t i = whole; i < count; ++i) {
    sum += term(i);
  }
  return sum;
}

/// Summed in double, so that no finite floats overflow it.
double sum_of_squares(std::span<const float> numbers);

bool all_finite(std::span<const float> numbers);

/// sums[col] += the column's elements, from the first row to the last.
void add_column_sums(ConstMatrix matrix, float* sums);

}  // namespace descent::kernels
