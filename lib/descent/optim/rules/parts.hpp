#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "descent/core/host_device.hpp"
#include "descent/core/options.hpp"

// The pieces that several rules are made of.
namespace descent {

/// average = beta * average + (1 - beta) * sample.
class MovingAverage {
 public:
  /// 1 - beta is taken in double: in float it would be off by 1e-5 of itself at beta = 0.999.
  explicit MovingAverage(double beta)
      : kept_(static_cast<float>(beta)), added_(static_cast<float>(1 - beta)) {}

  /// Returns the new average.
  DESCENT_HOST_DEVICE float add(float& average, float sample) const {
    average = kept_ * average + added_ * sample;
    return average;
  }
  DESCENT_HOST_DEVICE void operator()(float& average, float sample) const { add(average, sample); }

 private:
  float kept_;
  float added_;
};

/// The total weight of t samples in a moving average that began at zero.
inline double bias_correction(double beta, double t) { return 1 - std::pow(beta, t); }

/// Epsilon as a float above zero, so that an element without gradient moves by 0 and not by NaN.
inline float divisor_floor(double epsilon) {
  return std::max(static_cast<float>(epsilon), std::numeric_limits<float>::min());
}

/// sqrt(s) + epsilon, or sqrt(s + epsilon).
class RootDivisor {
 public:
  RootDivisor(double epsilon, bool epsilon_in_sqrt)
      : inside_(epsilon_in_sqrt ? divisor_floor(epsilon) : 0),
        outside_(epsilon_in_sqrt ? 0 : divisor_floor(epsilon)) {}

  DESCENT_HOST_DEVICE float of(float squares) const {
    return std::sqrt(squares + inside_) + outside_;
  }

 private:
  float inside_;
  float outside_;
};

/// Momentum, with the rate applied to what enters the velocity or to what leaves it.
class Velocity {
 public:
  Velocity(double momentum, double rate, bool lr_in_momentum)
      : kept_(static_cast<float>(momentum)),
        inside_(lr_in_momentum ? static_cast<float>(rate) : 1),
        outside_(lr_in_momentum ? 1 : static_cast<float>(rate)) {}

  /// Returns the step to take.
  DESCENT_HOST_DEVICE float push(float& velocity, float gradient) const {
    velocity = kept_ * velocity + inside_ * gradient;
    return outside_ * velocity;
  }

  /// Nesterov's step is the one that the same gradient would give next.
  DESCENT_HOST_DEVICE float push_and_look_ahead(float& velocity, float gradient) const {
    push(velocity, gradient);
    float next = velocity;
    return push(next, gradient);
  }

 private:
  float kept_;
  float inside_;
  float outside_;
};

/// w = kept * w - rate * direction, for a rule that finds its direction in a pass of its own.
struct DecayAndMove {
  float kept;
  float rate;

  DESCENT_HOST_DEVICE void operator()(float& w, float direction) const {
    w = kept * w - rate * direction;
  }
};

void declare_moments(Options& options, double& beta1, double& beta2, double& epsilon);
void declare_accumulator(Options& options, double& epsilon, double& initial, bool& epsilon_in_sqrt);
void declare_velocity(Options& options, double& momentum, bool& lr_in_momentum);

}  // namespace descent
