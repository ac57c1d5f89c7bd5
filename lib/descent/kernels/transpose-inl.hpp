// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(DESCENT_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DESCENT_TRANSPOSE_INL
#undef DESCENT_TRANSPOSE_INL
#else
#define DESCENT_TRANSPOSE_INL
#endif

#include <hwy/highway.h>

#include "descent/core/matrix.hpp"
#include "descent/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
/// Fills a vector with runs of four floats that lie `step` apart.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_fours(Tag tag, const float* from, std::size_t step) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    const float* upper = from + hn::MaxLanes(half) / 4 * step;
    return hn::Combine(tag, load_fours(half, upper, step), load_fours(half, from, step));
  }
}

/// Four columns of as many rows as a vector has lanes. Shuffles within four lanes are the cheap
/// ones, so the loads already put each 4 x 4 square into lanes of its own.
template <class Tag>
HWY_INLINE void transpose_four_columns(Tag tag, const float* from, std::size_t from_stride,
                                       float* to, std::size_t to_stride) {
  const auto a = load_fours(tag, from, 4 * from_stride);
  const auto b = load_fours(tag, from + from_stride, 4 * from_stride);
  const auto c = load_fours(tag, from + 2 * from_stride, 4 * from_stride);
  const auto d = load_fours(tag, from + 3 * from_stride, 4 * from_stride);
  const auto ac_low = hn::InterleaveLower(tag, a, c);
  const auto bd_low = hn::InterleaveLower(tag, b, d);
  const auto ac_high = hn::InterleaveUpper(tag, a, c);
  const auto bd_high = hn::InterleaveUpper(tag, b, d);
  hn::StoreU(hn::InterleaveLower(tag, ac_low, bd_low), tag, to);
  hn::StoreU(hn::InterleaveUpper(tag, ac_low, bd_low), tag, to + to_stride);
  hn::StoreU(hn::InterleaveLower(tag, ac_high, bd_high), tag, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(tag, ac_high, bd_high), tag, to + 3 * to_stride);
}
#endif

/// to(col, row) = from(row, col). Rows left over by whole vectors go to narrower ones.
template <class Tag = Floats>
HWY_INLINE void transpose_with(const ConstMatrix from, const Matrix to) {
  constexpr std::size_t height = hn::MaxLanes(Tag());
  const std::size_t whole_rows = from.rows / height * height;
  const std::size_t whole_cols = height >= 4 ? from.cols / 4 * 4 : 0;
  for (std::size_t row = 0; row < whole_rows; row += height) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (height >= 4) {
      for (std::size_t col = 0; col < whole_cols; col += 4) {
        transpose_four_columns(Tag(), &from(row, col), from.stride, &to(col, row), to.stride);
      }
    }
#endif
    for (std::size_t col = whole_cols; col < from.cols; ++col) {
      for (std::size_t i = row; i < row + height; ++i) {
        to(col, i) = from(i, col);
      }
    }
  }
  if constexpr (height > 1) {
    using Narrower = hn::CappedTag<float, (height > 4 ? 4 : 1)>;
    const std::size_t rest = from.rows - whole_rows;
    transpose_with<Narrower>(from.row_range(whole_rows, rest), to.col_range(whole_rows, rest));
  }
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
