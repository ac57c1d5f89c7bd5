#include "descent/optim/rules/lion.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct LionStep {
  float rate;
  MovingAverage blend;
  MovingAverage average;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m) const {
    float direction = m;
    blend.add(direction, g);
    w -= direction == 0 ? 0 : std::copysign(rate, direction);
    average.add(m, g);
  }
};

void Lion::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options
      .add("beta1", beta1,
           "The weight of the gradient's average, against the new gradient, in a step's direction.")
      .at_least(0)
      .below(1);
  options.add("beta2", beta2, "Share of the gradient's average that is kept.").at_least(0).below(1);
}

std::vector<SlotSpec> Lion::slots() const { return {{"m"}}; }

void Lion::update(const Update& update) const {
  update.each(LionStep{static_cast<float>(update.rate), MovingAverage(beta1), MovingAverage(beta2)},
              update.slot("m"));
}

}  // namespace descent
