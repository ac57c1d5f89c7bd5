#include "descent/optim/rules/radam.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct RAdamStep {
  float rate;
  float eps;
  bool adapts;
  MovingAverage first;
  MovingAverage second;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m, float& v) const {
    const float divisor = std::sqrt(second.add(v, g * g)) + eps;
    w -= rate * first.add(m, g) / (adapts ? divisor : 1);
  }
};

void RAdam::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
}

std::vector<SlotSpec> RAdam::slots() const { return {SlotSpec::scalar("step"), {"m"}, {"v"}}; }

void RAdam::update(const Update& update) const {
  const double t = update.count();
  const double longest = 2 / (1 - beta2) - 1;
  const double length = longest - 2 * t * std::pow(beta2, t) / bias_correction(beta2, t);
  const bool adapts = length > 5;
  double corrected_rate = update.rate / bias_correction(beta1, t);
  if (adapts) {
    const auto spread = [](double l) { return (l - 4) * (l - 2) / l; };
    corrected_rate *= std::sqrt(bias_correction(beta2, t) * spread(length) / spread(longest));
  }

  const RAdamStep step{static_cast<float>(corrected_rate), divisor_floor(epsilon), adapts,
                       MovingAverage(beta1), MovingAverage(beta2)};
  update.each(step, update.slot("m"), update.slot("v"));
}

}  // namespace descent
