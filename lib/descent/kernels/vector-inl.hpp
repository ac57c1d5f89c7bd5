// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(DESCENT_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DESCENT_VECTOR_INL
#undef DESCENT_VECTOR_INL
#else
#define DESCENT_VECTOR_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "descent/core/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr std::size_t lanes = hn::MaxLanes(Floats());

/// A vector's worth of one row, at the same place in any matrix.
struct WholePiece {
  std::size_t row;
  std::size_t col;

  HWY_INLINE Vector load(const ConstMatrix& from) const {
    return hn::LoadU(Floats(), &from(row, col));
  }
  HWY_INLINE void store(Vector numbers, const Matrix& to) const {
    hn::StoreU(numbers, Floats(), &to(row, col));
  }
};

/// The end of a row, which a vector would overrun.
struct ShortPiece {
  std::size_t row;
  std::size_t col;
  std::size_t count;

  HWY_INLINE Vector load(const ConstMatrix& from) const {
    std::array<float, lanes> padded{};
    std::copy_n(&from(row, col), count, padded.data());
    return hn::LoadU(Floats(), padded.data());
  }
  HWY_INLINE void store(Vector numbers, const Matrix& to) const {
    std::array<float, lanes> padded{};
    hn::StoreU(numbers, Floats(), padded.data());
    std::copy_n(padded.data(), count, &to(row, col));
  }
};

/// Calls `work(piece)` for the pieces that cover a matrix of this one's shape. Capture by value.
template <class Work>
HWY_INLINE void for_vectors(const ConstMatrix shape, const Work work) {
  const std::size_t whole = shape.cols / lanes * lanes;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t col = 0; col < whole; col += lanes) {
      work(WholePiece{row, col});
    }
    if (whole < shape.cols) {
      work(ShortPiece{row, whole, shape.cols - whole});
    }
  }
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
