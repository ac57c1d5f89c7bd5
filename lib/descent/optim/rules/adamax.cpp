#include "descent/optim/rules/adamax.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

void Adamax::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("epsilon_outside", epsilon_outside,
              "Add epsilon after the maximum, as Keras and TF.js do.");
}

std::vector<SlotSpec> Adamax::slots() const { return {SlotSpec::scalar("step"), {"m"}, {"u"}}; }

void Adamax::update(const Update& update) const {
  const auto rate = static_cast<float>(update.rate / bias_correction(beta1, update.count()));
  const auto kept = static_cast<float>(beta2);
  const float inside = epsilon_outside ? 0 : divisor_floor(epsilon);
  const float outside = epsilon_outside ? divisor_floor(epsilon) : 0;
  const MovingAverage first(beta1);
  update.each(
      [=](float& w, float g, float& m, float& u) {
        u = std::max(kept * u, std::abs(g) + inside);
        w -= rate * first.add(m, g) / (u + outside);
      },
      update.slot("m"), update.slot("u"));
}

}  // namespace descent
