#pragma once

#include <bit>
#include <cstdint>

namespace descent::kernels {

/// exp(x) for x <= 0, to a relative error of 2e-7, and 0 below -80. NaN stays NaN. Unlike std::exp
/// it vectorises, and has the same bits on every machine. The polynomial is that of Cephes' expf.
constexpr float exp_of_negative(float x) {
  // Adding this rounds to a whole number, which then stands in the lowest bits.
  constexpr float rounder = 0x1.8p23F;
  const float rounded = x * 1.44269504F + rounder;
  const float halvings = rounded - rounder;
  // ln(2) is taken in two parts, of which the first multiplies exactly.
  const float rest = (x - halvings * 0.693359375F) + halvings * 2.12194440e-4F;
  const float square = rest * rest;
  const float series = (5.0000001201e-1F + 1.6666665459e-1F * rest) +
                       square * ((4.1665795894e-2F + 8.3334519073e-3F * rest) +
                                 square * (1.3981999507e-3F + 1.9875691500e-4F * rest));
  const auto power_of_two =
      std::bit_cast<float>((std::bit_cast<std::uint32_t>(rounded) + 127) << 23U);
  return x < -80 ? 0 : (series * square + rest + 1) * power_of_two;
}

}  // namespace descent::kernels
