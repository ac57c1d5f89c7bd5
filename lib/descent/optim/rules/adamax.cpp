#include "descent/optim/rules/adamax.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct AdamaxStep {
  float rate;
  float kept;
  /// Epsilon is one of these two, and the other is 0.
  float inside;
  float outside;
  MovingAverage first;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m, float& u) const {
    u = std::max(kept * u, std::abs(g) + inside);
    w -= rate * first.add(m, g) / (u + outside);
  }
};

void Adamax::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("epsilon_outside", epsilon_outside,
              "Add epsilon after the maximum, as Keras and TF.js do.");
}

std::vector<SlotSpec> Adamax::slots() const { return {SlotSpec::scalar("step"), {"m"}, {"u"}}; }

void Adamax::update(const Update& update) const {
  const AdamaxStep step{
      .rate = static_cast<float>(update.rate / bias_correction(beta1, update.count())),
      .kept = static_cast<float>(beta2),
      .inside = epsilon_outside ? 0 : divisor_floor(epsilon),
      .outside = epsilon_outside ? divisor_floor(epsilon) : 0,
      .first = MovingAverage(beta1)};
  update.each(step, update.slot("m"), update.slot("u"));
}

}  // namespace descent
