#include "descent/optim/rules/rmsprop.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

void RmsProp::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("rho", rho, "Share of the squares' average that is kept.").at_least(0).below(1);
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
  const auto rate = static_cast<float>(update.rate);
  const MovingAverage average(rho);
  const RootDivisor divisor(epsilon, epsilon_in_sqrt);
  const Velocity velocity(momentum, update.rate, lr_in_momentum);

  // `scaled` takes the gradient and one element of each of the statistics.
  const auto descend = [&](auto scaled, const auto&... statistics) {
    if (update.has_slot("velocity")) {
      const auto step = [=](float& w, float g, float& v, auto&... s) {
        w -= velocity.push(v, scaled(g, s...));
      };
      update.each(step, update.slot("velocity"), statistics...);
    } else {
      update.each([=](float& w, float g, auto&... s) { w -= rate * scaled(g, s...); },
                  statistics...);
    }
  };
  if (centered) {
    const auto by_deviation = [=](float g, float& s, float& a) {
      average.add(a, g);
      // Rounding can take the variance of a steady gradient below zero.
      return g / divisor.of(std::max(average.add(s, g * g) - a * a, 0.0F));
    };
    descend(by_deviation, update.slot("square"), update.slot("mean"));
  } else {
    const auto by_size = [=](float g, float& s) { return g / divisor.of(average.add(s, g * g)); };
    descend(by_size, update.slot("square"));
  }
}

}  // namespace descent
