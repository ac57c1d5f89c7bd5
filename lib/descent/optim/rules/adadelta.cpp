#include "descent/optim/rules/adadelta.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct AdadeltaStep {
  float rate;
  float eps;
  MovingAverage average;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& s, float& d) const {
    const float u = g * std::sqrt(d + eps) / std::sqrt(average.add(s, g * g) + eps);
    average.add(d, u * u);
    w -= rate * u;
  }
};

void Adadelta::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("rho", rho, "Share of the squared gradient's average that is kept.")
      .at_least(0)
      .below(1);
  options.add("epsilon", epsilon, "Sets the size of the first steps.").above(0);
}

std::vector<SlotSpec> Adadelta::slots() const { return {{"square"}, {"delta"}}; }

void Adadelta::update(const Update& update) const {
  update.each(
      AdadeltaStep{static_cast<float>(update.rate), divisor_floor(epsilon), MovingAverage(rho)},
      update.slot("square"), update.slot("delta"));
}

}  // namespace descent
