#pragma once

#include <cmath>
#include <cstdint>

namespace descent {

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
inline float half_value(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const auto fraction = static_cast<float>(bits & 0x3FF);
  float size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 0x1F) {
    size = fraction == 0 ? INFINITY : NAN;
  }
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace descent
