// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(DESCENT_BF16_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DESCENT_BF16_INL
#undef DESCENT_BF16_INL
#else
#define DESCENT_BF16_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>

#include "descent/core/operation.hpp"
#include "descent/kernels/product.hpp"
#include "descent/kernels/vector-inl.hpp"

// AVX-512 BF16 multiplies pairs: a lane of 32 bits holds two neighbouring terms of a sum as
// bfloat16. A factor in that form is handled like a factor of floats with half as many terms.
// Highway 1.0 lacks these two instructions.

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3

/// For each lane, adds the products of its two pairs of terms to the sum.
HWY_INLINE Vector multiply_add_pairs(Vector left, Vector right, Vector sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(left.raw), "vm"(right.raw));
  return sum;
}

/// Rounds the 32 floats of both vectors to bfloat16, in their order.
HWY_INLINE Vector round_to_bf16(Vector first, Vector second) {
  Vector both;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(both.raw) : "v"(first.raw), "v"(second.raw));
  return both;
}

/// The floats from `first` on of an array that has `size`, and zeros beyond its end.
HWY_INLINE Vector load_padded(const float* array, std::size_t first, std::size_t size) {
  return hn::MaskedLoad(hn::FirstN(Floats(), size - std::min(first, size)), Floats(),
                        array + first);
}

/// Both functions take a row-major matrix, and write whole vectors to rows of `to`.
HWY_INLINE void pair_along_rows(const ConstMatrix from, const Matrix to) {
  const Floats floats;
  const std::size_t whole = from.cols / (2 * lanes) * (2 * lanes);
  for (std::size_t row = 0; row < from.rows; ++row) {
    const float* own = &from(row, 0);
    for (std::size_t col = 0; col < whole; col += 2 * lanes) {
      hn::Store(round_to_bf16(hn::LoadU(floats, own + col), hn::LoadU(floats, own + col + lanes)),
                floats, &to(row, col / 2));
    }
    if (whole < from.cols) {
      hn::Store(round_to_bf16(load_padded(own, whole, from.cols),
                              load_padded(own, whole + lanes, from.cols)),
                floats, &to(row, whole / 2));
    }
  }
}

HWY_INLINE void pair_down_columns(const ConstMatrix from, const Matrix to) {
  alignas(64) static constexpr std::array<std::uint16_t, 32> interleaved{
      0, 16, 1, 17, 2,  18, 3,  19, 4,  20, 5,  21, 6,  22, 7,  23,
      8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31};
  const __m512i order = _mm512_load_si512(interleaved.data());
  const auto store = [&](Vector upper, Vector lower, float* place) {
    const __m512i both = _mm512_castps_si512(round_to_bf16(upper, lower).raw);
    _mm512_store_si512(place, _mm512_permutexvar_epi16(order, both));
  };
  for (std::size_t row = 0; row < from.rows; row += 2) {
    const bool has_lower = row + 1 < from.rows;
    const float* upper = &from(row, 0);
    const float* lower = has_lower ? upper + from.stride : upper;
    std::size_t col = 0;
    for (; has_lower && col + lanes <= from.cols; col += lanes) {
      store(hn::LoadU(Floats(), upper + col), hn::LoadU(Floats(), lower + col), &to(row / 2, col));
    }
    for (; col < from.cols; col += lanes) {
      store(load_padded(upper, col, from.cols), load_padded(lower, col, has_lower ? from.cols : 0),
            &to(row / 2, col));
    }
  }
}

/// Rounds a factor whose columns are the terms, and pairs those. The result lies in `buffer`, in
/// the factor's own orientation. The buffer needs room for sides that are rounded up to vectors.
HWY_NOINLINE Factor in_pairs(const Factor& factor, float* buffer) {
  const std::size_t pairs = divide_up(factor.cols, 2);
  if (factor.col_step == 1) {
    const Matrix paired{buffer, factor.rows, pairs, divide_up(pairs, lanes) * lanes};
    pair_along_rows({factor.data, factor.rows, factor.cols, factor.row_step}, paired);
    return paired;
  }
  const Matrix paired{buffer, pairs, factor.rows, divide_up(factor.rows, lanes) * lanes};
  pair_down_columns({factor.data, factor.cols, factor.rows, factor.col_step}, paired);
  return transposed(paired);
}

#endif

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
