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

struct Exp {
  static HWY_INLINE Vector value(Vector x) {
    const Vector inside = hn::Exp(Floats(), limited(x, 80));
    return hn::IfThenElse(hn::IsNaN(x), x, hn::IfThenZeroElse(x < all(-80), inside));
  }
};

struct SineOfTurns {
  static HWY_INLINE Vector value(Vector x) {
    return hn::Sin(Floats(), all(2 * std::numbers::pi_v<float>) * (x - hn::Round(x)));
  }
};

struct Relu {
  static HWY_INLINE Vector value(Vector x) { return hn::IfThenZeroElse(x < all(0), x); }
  static HWY_INLINE Vector slope(Vector x) { return hn::IfThenElseZero(x > all(0), all(1)); }
};

struct LeakyRelu {
  static HWY_INLINE Vector value(Vector x) { return x * slope(x); }
  static HWY_INLINE Vector slope(Vector x) {
    return hn::IfThenElse(x > all(0), all(1), all(0.01F));
  }
};

struct Tanh {
  static HWY_INLINE Vector value(Vector x) {
    return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(Floats(), limited(x, 10)));
  }
  static HWY_INLINE Vector slope(Vector x) {
    const Vector y = value(x);
    return hn::NegMulAdd(y, y, all(1));
  }
};

struct Sigmoid {
  static HWY_INLINE Vector value(Vector x) { return all(1) / (all(1) + Exp::value(hn::Neg(x))); }
  static HWY_INLINE Vector slope(Vector x) {
    const Vector y = value(x);
    return y * (all(1) - y);
  }
};

struct Silu {
  static HWY_INLINE Vector value(Vector x) { return x * Sigmoid::value(x); }
  static HWY_INLINE Vector slope(Vector x) {
    const Vector gate = Sigmoid::value(x);
    return gate * hn::MulAdd(x, all(1) - gate, all(1));
  }
};

/// x * Phi(x), with the normal distribution Phi from Abramowitz and Stegun 26.2.17 (error 7.5e-8).
struct Gelu {
  static HWY_INLINE Vector density(Vector x) {
    return all(0.3989422804F) * Exp::value(all(-0.5F) * x * x);
  }
  static HWY_INLINE Vector distribution(Vector x) {
    const Vector t = all(1) / hn::MulAdd(all(0.2316419F), hn::Abs(x), all(1));
    Vector series = all(1.330274429F);
    for (const float term : {-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F}) {
      series = hn::MulAdd(series, t, all(term));
    }
    const Vector tail = density(x) * series * t;
    return hn::IfThenElse(x < all(0), tail, all(1) - tail);
  }
  static HWY_INLINE Vector value(Vector x) { return x * distribution(x); }
  static HWY_INLINE Vector slope(Vector x) { return hn::MulAdd(x, density(x), distribution(x)); }
};

/// Klambauer et al., 2017.
struct Selu {
  static constexpr float scale = 1.0507009874F;
  static constexpr float alpha = 1.6732632424F;

  static HWY_INLINE Vector value(Vector x) {
    const Vector negative = all(alpha) * hn::Expm1(Floats(), limited(x, 80));
    return all(scale) * hn::IfThenElse(x < all(0), negative, x);
  }
  static HWY_INLINE Vector slope(Vector x) {
    return all(scale) * hn::IfThenElse(x > all(0), all(1), all(alpha) * Exp::value(x));
  }
};

enum class Direction : std::uint8_t { forward, backward };

template <class Function, Direction Way>
HWY_INLINE void map_vector(const float* input, float* output) {
  const Vector x = hn::LoadU(Floats(), input);
  if constexpr (Way == Direction::forward) {
    hn::StoreU(Function::value(x), Floats(), output);
  } else {
    hn::StoreU(hn::LoadU(Floats(), output) * Function::slope(x), Floats(), output);
  }
}

template <class Function, Direction Way>
void map_rows(const ConstMatrix input, const Matrix output) {
  const std::size_t whole = input.cols / lanes * lanes;
  const std::size_t rest = input.cols - whole;
  for (std::size_t row = 0; row < input.rows; ++row) {
    for (std::size_t col = 0; col < whole; col += lanes) {
      map_vector<Function, Way>(&input(row, col), &output(row, col));
    }
    if (rest > 0) {
      std::array<float, lanes> padded_input{};
      std::array<float, lanes> padded_output{};
      std::copy_n(&input(row, whole), rest, padded_input.data());
      std::copy_n(&output(row, whole), rest, padded_output.data());
      map_vector<Function, Way>(padded_input.data(), padded_output.data());
      std::copy_n(padded_output.data(), rest, &output(row, whole));
    }
  }
}

template <Direction Way>
void map_activation(Activation activation, ConstMatrix input, Matrix output) {
  // In the order of Activation.
  static constexpr std::array maps{
      map_rows<Relu, Way>, map_rows<Tanh, Way>,      map_rows<Sigmoid, Way>, map_rows<Gelu, Way>,
      map_rows<Silu, Way>, map_rows<LeakyRelu, Way>, map_rows<Selu, Way>};
  maps.at(static_cast<std::size_t>(activation))(input, output);
}

}  // namespace

void map_values(Activation activation, ConstMatrix input, Matrix output) {
  map_activation<Direction::forward>(activation, input, output);
}

void map_slopes(Activation activation, ConstMatrix input, Matrix gradient) {
  map_activation<Direction::backward>(activation, input, gradient);
}

void map_exp(Matrix numbers) { map_rows<Exp, Direction::forward>(numbers, numbers); }

void map_sine(Matrix numbers) { map_rows<SineOfTurns, Direction::forward>(numbers, numbers); }

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace descent::kernels {

HWY_EXPORT(map_values);
HWY_EXPORT(map_slopes);
HWY_EXPORT(map_exp);
HWY_EXPORT(map_sine);

void activate(Activation activation, ConstMatrix input, Matrix output) {
  HWY_DYNAMIC_DISPATCH(map_values)(activation, input, output);
}

void scale_by_slope(Activation activation, ConstMatrix input, Matrix gradient) {
  HWY_DYNAMIC_DISPATCH(map_slopes)(activation, input, gradient);
}

void exponentiate(std::span<float> numbers) {
  HWY_DYNAMIC_DISPATCH(map_exp)(Matrix{numbers.data(), 1, numbers.size(), numbers.size()});
}

void sine_of_turns(Matrix numbers) { HWY_DYNAMIC_DISPATCH(map_sine)(numbers); }

}  // namespace descent::kernels
#endif
