#include "descent/optim/rules/adadelta.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

void Adadelta::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("rho", rho, "Share of the squares' average that is kept.").at_least(0).below(1);
  options.add("epsilon", epsilon, "Sets the size of the first steps.").above(0);
}

std::vector<SlotSpec> Adadelta::slots() const { return {{"square"}, {"delta"}}; }

void Adadelta::update(const Update& update) const {
  const auto rate = static_cast<float>(update.rate);
  const float eps = divisor_floor(epsilon);
  const MovingAverage average(rho);
  update.each(
      [=](float& w, float g, float& s, float& d) {
        const float u = g * std::sqrt(d + eps) / std::sqrt(average.add(s, g * g) + eps);
        average.add(d, u * u);
        w -= rate * u;
      },
      update.slot("square"), update.slot("delta"));
}

}  // namespace descent
