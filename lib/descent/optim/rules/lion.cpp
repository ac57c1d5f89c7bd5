#include "descent/optim/rules/lion.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

void Lion::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("beta1", beta1, "The average's share in the direction.").at_least(0).below(1);
  options.add("beta2", beta2, "Share of the gradient's average that is kept.").at_least(0).below(1);
}

std::vector<SlotSpec> Lion::slots() const { return {{"m"}}; }

void Lion::update(const Update& update) const {
  const auto rate = static_cast<float>(update.rate);
  const MovingAverage blend(beta1);
  const MovingAverage average(beta2);
  update.each(
      [=](float& w, float g, float& m) {
        float direction = m;
        blend.add(direction, g);
        w -= direction == 0 ? 0 : std::copysign(rate, direction);
        average.add(m, g);
      },
      update.slot("m"));
}

}  // namespace descent
