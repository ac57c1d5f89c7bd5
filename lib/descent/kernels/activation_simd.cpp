#include <algorithm>
#include <array>
#include <numbers>

#include "descent/kernels/activation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descent/kernels/activation_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// This one needs highway.h first.
#include <hwy/contrib/math/math-inl.h>

#include "descent/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector all(float number) { return hn::Set(Floats(), number); }

/// Highway's functions hold within a range. Unlike Min and Max, this keeps NaN. It avoids CopySign,
/// which gave wrong values on AVX-512 with Clang 19.
HWY_INLINE Vector limited(Vector x, float bound) {
  const Vector capped = hn::IfThenElse(x > all(bound), all(bound), x);
  return hn::IfThenElse(x < all(-bound), all(-bound), capped);
}

HWY_INLINE Vector exp_of(Vector x) {
  const Vector inside = hn::Exp(Floats(), limited(x, 80));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::IfThenZeroElse(x < all(-80), inside));
}

/// 2^x for x from -126 to 0, with the polynomial of Cephes' exp2f (error 2e-7). Highway's Exp pays
/// for a wider range.
HWY_INLINE Vector power_of_two(Vector x) {
  const Vector whole = hn::Round(x);
  Vector power = all(1.535336188e-4F);
#pragma GCC unroll 6
  for (const float term : {1.339887440e-3F, 9.618437358e-3F, 5.550332471e-2F, 2.402264791e-1F,
                           6.931472029e-1F, 1.0F}) {
    power = hn::MulAdd(power, x - whole, all(term));
  }
  const hn::RebindToSigned<Floats> integers;
  const auto exponent = hn::ShiftLeft<23>(hn::ConvertTo(integers, whole));
  return hn::BitCast(Floats(), hn::BitCast(integers, power) + exponent);
}

#include "descent/kernels/activation_formulas-inl.hpp"

template <Tangent Function(Vector)>
void activate_rows(const Activating job) {
  for_vectors(job.input, [job](const auto& piece) HWY_ATTR {
    const Tangent f = Function(piece.load(job.input));
    piece.store(f.value, job.output);
    piece.store(f.derivative, job.input);
  });
}

template <Tangent Function(Vector)>
void activate_sloped_rows(const Activating job) {
  for_vectors(job.input, [job](const auto& piece) HWY_ATTR {
    const Vector x = piece.load(job.input);
    const Tangent f = Function(x);
    const Tangent sloped = with_slope(f, x, piece.load(job.slopes));
    piece.store(sloped.value, job.output);
    piece.store(sloped.derivative, job.input);
    piece.store(x - f.value, job.by_slopes);
  });
}

template <Tangent Function(Vector)>
void activate_with(const Activating& job) {
  if (job.slopes.data == nullptr) {
    activate_rows<Function>(job);
  } else {
    activate_sloped_rows<Function>(job);
  }
}

}  // namespace

void map_activation(Activation activation, const Activating& job) {
  // In the order of Activation.
  static constexpr std::array maps{activate_with<relu>,    activate_with<tanh>,
                                   activate_with<sigmoid>, activate_with<gelu>,
                                   activate_with<silu>,    activate_with<leaky_relu>,
                                   activate_with<selu>,    activate_with<linear>};
  maps.at(static_cast<std::size_t>(activation))(job);
}

void map_sine(Matrix numbers) {
  for_vectors(numbers, [numbers](const auto& piece) HWY_ATTR {
    const Vector turns = piece.load(numbers);
    const Vector angle = all(2 * std::numbers::pi_v<float>) * (turns - hn::Round(turns));
    piece.store(hn::Sin(Floats(), angle), numbers);
  });
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "descent/kernels/dispatch.hpp"

namespace descent::kernels {

void activate(Activation activation, const Activating& job) {
  DESCENT_DISPATCH(map_activation)(activation, job);
}

void sine_of_turns(Matrix numbers) { DESCENT_DISPATCH(map_sine)(numbers); }

}  // namespace descent::kernels
#endif
