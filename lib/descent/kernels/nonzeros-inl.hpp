// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(DESCENT_NONZEROS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DESCENT_NONZEROS_INL
#undef DESCENT_NONZEROS_INL
#else
#define DESCENT_NONZEROS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "descent/kernels/product.hpp"
#include "descent/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {

/// Bit i tells whether a row's element i is other than 0.
using Nonzeros = std::uint64_t;
inline constexpr std::size_t nonzeros_width = 64;

HWY_INLINE Nonzeros nonzeros_of_row(const Factor& matrix, std::size_t row) {
  const Floats floats;
  const std::size_t whole = matrix.col_step == 1 ? matrix.cols / lanes * lanes : 0;
  Nonzeros bits = 0;
#pragma GCC unroll 8
  for (std::size_t col = 0; col < whole; col += lanes) {
    Nonzeros own = 0;
    hn::StoreMaskBits(floats, hn::Not(hn::LoadU(floats, matrix.at(row, col)) == hn::Zero(floats)),
                      static_cast<std::uint8_t*>(static_cast<void*>(&own)));
    bits |= own << col;
  }
  for (std::size_t col = whole; col < matrix.cols; ++col) {
    bits |= Nonzeros{*matrix.at(row, col) != 0} << col;
  }
  return bits;
}

/// For as many rows of a transposed matrix as a vector has lanes, 32 columns at a time.
HWY_INLINE void find_nonzeros_across(const Factor& matrix, std::size_t row, Nonzeros* found) {
  const Floats floats;
  const hn::RebindToUnsigned<Floats> words;
  std::array<std::array<std::uint32_t, lanes>, 2> halves{};
  for (std::size_t first = 0; first < matrix.cols; first += 32) {
    auto bits = hn::Zero(words);
    auto bit = hn::Set(words, 1);
    const std::size_t end = std::min(first + 32, matrix.cols);
#pragma GCC unroll 4
    for (std::size_t col = first; col < end; ++col, bit += bit) {
      const auto is_zero = hn::LoadU(floats, matrix.at(row, col)) == hn::Zero(floats);
      bits |= hn::IfThenZeroElse(hn::RebindMask(words, is_zero), bit);
    }
    hn::StoreU(bits, words, halves[first / 32].data());
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    found[lane] = halves[0][lane] | Nonzeros{halves[1][lane]} << 32U;
  }
}

/// One for each row of a matrix of at most 64 columns.
HWY_INLINE void find_nonzeros(const Factor matrix, Nonzeros* found) {
  std::size_t row = 0;
  for (; matrix.row_step == 1 && row + lanes <= matrix.rows; row += lanes) {
    find_nonzeros_across(matrix, row, found + row);
  }
  for (; row < matrix.rows; ++row) {
    found[row] = nonzeros_of_row(matrix, row);
  }
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
