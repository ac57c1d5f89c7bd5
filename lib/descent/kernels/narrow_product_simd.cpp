#include <algorithm>
#include <array>
#include <limits>

#include "descent/kernels/narrow_product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descent/kernels/narrow_product_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descent/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {
namespace {

/// Several rows at once, so that their sums hide each other's latency.
template <std::size_t Rows>
HWY_INLINE void add_dots(const Product& product, std::size_t first_row, std::size_t col) {
  const Floats floats;
  const Factor& left = product.left;
  const float* right = product.right.at(0, col);
  const std::size_t whole = left.cols / lanes * lanes;
  std::array<Vector, Rows> sums{};
  sums.fill(hn::Zero(floats));
  for (std::size_t term = 0; term < whole; term += lanes) {
    const Vector weights = hn::LoadU(floats, right + term);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Rows; ++i) {
      sums[i] = hn::MulAdd(hn::LoadU(floats, left.at(first_row + i, 0) + term), weights, sums[i]);
    }
  }
  const float bias = product.bias != nullptr ? product.bias[col] : 0;
  // Not a branch, which would follow the sums' signs.
  const float lowest = product.rectify ? 0 : -std::numeric_limits<float>::infinity();
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Rows; ++i) {
    float sum = hn::GetLane(hn::SumOfLanes(floats, sums[i]));
    for (std::size_t term = whole; term < left.cols; ++term) {
      sum += left.at(first_row + i, 0)[term] * right[term];
    }
    float& result = product.result(first_row + i, col);
    sum += product.accumulate ? result : bias;
    result = std::max(sum, lowest);
  }
}

}  // namespace

void dot_rows(const Product product, std::size_t first, std::size_t count) {
  constexpr std::size_t together = 8;
  std::size_t row = first;
  for (; row + together <= first + count; row += together) {
    for (std::size_t col = 0; col < product.result.cols; ++col) {
      add_dots<together>(product, row, col);
    }
  }
  for (; row < first + count; ++row) {
    for (std::size_t col = 0; col < product.result.cols; ++col) {
      add_dots<1>(product, row, col);
    }
  }
}

bool dots_pay(const Product& product) {
  // A dot product pays for summing its lanes about as much as for this many vectors of terms.
  constexpr std::size_t closing_cost = 6;
  const std::size_t terms = product.left.cols;
  return product.result.cols * (terms / lanes + terms % lanes + closing_cost) < terms;
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "descent/kernels/dispatch.hpp"

namespace descent::kernels {

bool detail::is_narrow(const Product& product) {
  return product.gate.data == nullptr && product.left.col_step == 1 &&
         product.right.row_step == 1 && DESCENT_DISPATCH(dots_pay)(product);
}

void detail::multiply_narrow(const Product& product, ThreadPool& pool) {
  constexpr std::size_t block = 64;
  pool.run_blocks(product.result.rows, block, [&](std::size_t first, std::size_t count) {
    DESCENT_DISPATCH(dot_rows)(product, first, count);
  });
}

}  // namespace descent::kernels
#endif
