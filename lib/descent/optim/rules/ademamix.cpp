#include "descent/optim/rules/ademamix.hpp"

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct AdEMAMixStep {
  float fast_rate;
  float slow_rate;
  float unbias;
  MovingAverage first;
  MovingAverage second;
  MovingAverage third;
  RootDivisor divisor;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m, float& v, float& slow) const {
    const float step = fast_rate * first.add(m, g) + slow_rate * third.add(slow, g);
    w -= step / divisor.of(unbias * second.add(v, g * g));
  }
};

void AdEMAMix::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("beta3", beta3, "Share of the slow average that is kept.").at_least(0).below(1);
  options.add("alpha", alpha, "The slow average's weight in a step.").at_least(0);
}

std::vector<SlotSpec> AdEMAMix::slots() const {
  return {SlotSpec::scalar("step"), {"m"}, {"v"}, {"slow"}};
}

void AdEMAMix::update(const Update& update) const {
  const double t = update.count();
  const AdEMAMixStep step{.fast_rate = static_cast<float>(update.rate / bias_correction(beta1, t)),
                          .slow_rate = static_cast<float>(update.rate * alpha),
                          .unbias = static_cast<float>(1 / bias_correction(beta2, t)),
                          .first = MovingAverage(beta1),
                          .second = MovingAverage(beta2),
                          .third = MovingAverage(beta3),
                          .divisor = {epsilon, false}};
  update.each(step, update.slot("m"), update.slot("v"), update.slot("slow"));
}

}  // namespace descent
