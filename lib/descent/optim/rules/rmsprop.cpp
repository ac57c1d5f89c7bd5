#include "descent/optim/rules/rmsprop.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

/// The gradient over its size, or with a second statistic over its deviation.
struct RmsPropScaling {
  MovingAverage average;
  RootDivisor divisor;

  DESCENT_HOST_DEVICE float operator()(float g, float& s) const {
    return g / divisor.of(average.add(s, g * g));
  }
  DESCENT_HOST_DEVICE float operator()(float g, float& s, float& a) const {
    average.add(a, g);
    // Rounding can take the variance of a steady gradient below zero.
    return g / divisor.of(std::max(average.add(s, g * g) - a * a, 0.0F));
  }
};

struct RmsPropStep {
  RmsPropScaling scaled;
  float rate;

  template <class... Statistics>
  DESCENT_HOST_DEVICE void operator()(float& w, float g, Statistics&... s) const {
    w -= rate * scaled(g, s...);
  }
};

struct RmsPropMomentumStep {
  RmsPropScaling scaled;
  Velocity velocity;

  template <class... Statistics>
  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& v, Statistics&... s) const {
    w -= velocity.push(v, scaled(g, s...));
  }
};

void RmsProp::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("rho", rho, "Share of the squared gradient's average that is kept.")
      .at_least(0)
      .below(1);
  declare_accumulator(options, epsilon, initial_accumulator, epsilon_in_sqrt);
  options.add("centered", centered, "Divide by the gradient's deviation, not by its size.");
  declare_velocity(options, momentum, lr_in_momentum);
}

std::vector<SlotSpec> RmsProp::slots() const {
  std::vector<SlotSpec> slots{{"square", init::Constant{initial_accumulator}}};
  if (centered) {
    slots.push_back({"mean"});
  }
  if (momentum > 0) {
    slots.push_back({"velocity"});
  }
  return slots;
}

void RmsProp::update(const Update& update) const {
  const RmsPropScaling scaled{MovingAverage(rho), {epsilon, epsilon_in_sqrt}};
  const auto descend = [&](const auto&... statistics) {
    if (update.has_slot("velocity")) {
      update.each(RmsPropMomentumStep{scaled, {momentum, update.rate, lr_in_momentum}},
                  update.slot("velocity"), statistics...);
    } else {
      update.each(RmsPropStep{scaled, static_cast<float>(update.rate)}, statistics...);
    }
  };
  if (centered) {
    descend(update.slot("square"), update.slot("mean"));
  } else {
    descend(update.slot("square"));
  }
}

}  // namespace descent
