// The activations, written once for the CPU's vectors and for a GPU's single floats. Whoever
// includes this defines `Vector`, `all`, `exp_of`, `limited`, `power_of_two`, HWY_INLINE, and those
// of Highway's functions that are used below. It is included once for each instruction set, and so
// has no guard.

/// f(x) and f'(x), which share most of their work.
struct Tangent {
  Vector value;
  Vector derivative;
};

HWY_INLINE Tangent relu(Vector x) {
  return {hn::IfThenZeroElse(x < all(0), x), hn::IfThenElseZero(x > all(0), all(1))};
}

HWY_INLINE Tangent leaky_relu(Vector x) {
  const Vector factor = hn::IfThenElse(x > all(0), all(1), all(0.01F));
  return {x * factor, factor};
}

HWY_INLINE Tangent tanh(Vector x) {
  const Vector y = hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(Floats(), limited(x, 10)));
  return {y, hn::NegMulAdd(y, y, all(1))};
}

HWY_INLINE Tangent sigmoid(Vector x) {
  const Vector y = all(1) / (all(1) + exp_of(hn::Neg(x)));
  return {y, y * (all(1) - y)};
}

HWY_INLINE Tangent silu(Vector x) {
  const Tangent gate = sigmoid(x);
  return {x * gate.value, hn::MulAdd(x, gate.derivative, gate.value)};
}

/// x * Phi(x) = relu(x) - |x| * Phi(-|x|), with the normal distribution's tail from Abramowitz and
/// Stegun 26.2.17 (error 7.5e-8). Beyond 12 the tail is nothing.
HWY_INLINE Tangent gelu(Vector x) {
  const Vector distance = hn::Min(hn::Abs(x), all(12));
  const Vector bell = power_of_two(all(-0.5F * std::numbers::log2e_v<float>) * distance * distance);
  const Vector density = hn::IfThenElseZero(distance < all(12), all(0.3989422804F) * bell);
  const Vector t = all(1) / hn::MulAdd(all(0.2316419F), distance, all(1));
  Vector series = hn::MulAdd(all(1.330274429F), t, all(-1.821255978F));
  series = hn::MulAdd(series, t, all(1.781477937F));
  series = hn::MulAdd(series, t, all(-0.356563782F));
  series = hn::MulAdd(series, t, all(0.319381530F));
  const Vector tail = series * t * density;
  const Vector left_derivative = hn::NegMulAdd(distance, density, tail);
  return {hn::NegMulAdd(distance, tail, relu(x).value),
          hn::IfThenElse(x < all(0), left_derivative, all(1) - left_derivative)};
}

/// Klambauer et al., 2017.
HWY_INLINE Tangent selu(Vector x) {
  const Vector scale = all(1.0507009874F);
  const Vector alpha = all(1.6732632424F);
  const Vector negative = alpha * hn::Expm1(Floats(), limited(x, 80));
  return {scale * hn::IfThenElse(x < all(0), negative, x),
          scale * hn::IfThenElse(x > all(0), all(1), negative + alpha)};
}

HWY_INLINE Tangent linear(Vector x) { return {x, all(1)}; }

/// f(x) + slope * (x - f(x)), and its derivative by x.
HWY_INLINE Tangent with_slope(Tangent f, Vector x, Vector slope) {
  return {hn::MulAdd(slope, x - f.value, f.value),
          hn::MulAdd(slope, all(1) - f.derivative, f.derivative)};
}
