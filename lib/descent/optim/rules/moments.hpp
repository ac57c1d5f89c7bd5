#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace descent {

/// average = beta * average + (1 - beta) * sample.
class MovingAverage {
 public:
  /// 1 - beta is taken in double: in float it would be off by 1e-5 of itself at beta = 0.999.
  explicit MovingAverage(double beta)
      : kept_(static_cast<float>(beta)), added_(static_cast<float>(1 - beta)) {}

  /// Returns the new average.
  float add(float& average, float sample) const {
    average = kept_ * average + added_ * sample;
    return average;
  }

 private:
  float kept_;
  float added_;
};

/// The total weight of t samples in a moving average that began at zero.
inline double bias_correction(double beta, double t) { return 1 - std::pow(beta, t); }

/// An epsilon as a float that is never zero, so that an element without gradient moves by 0, not
/// NaN.
inline float divisor_floor(double epsilon) {
  return std::max(static_cast<float>(epsilon), std::numeric_limits<float>::min());
}

}  // namespace descent
