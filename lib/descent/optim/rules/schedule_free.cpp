#include "descent/optim/rules/schedule_free.hpp"

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct ScheduleFreeStep {
  float rate;
  float share;
  float decay;
  float towards_z;
  float unbias;
  MovingAverage second;
  RootDivisor divisor;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& average, float& z, float& v) const {
    z -= rate * (g / divisor.of(unbias * second.add(v, g * g)) + decay * w);
    average += share * (z - average);
    w = average + towards_z * (z - average);
  }
};

void ScheduleFreeAdamW::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
}

std::vector<SlotSpec> ScheduleFreeAdamW::slots() const {
  return {SlotSpec::scalar("average_count"),
          SlotSpec::scalar("max_rate"),
          SlotSpec::scalar("weight_sum"),
          {"average"},
          {"z"},
          {"v"}};
}

void ScheduleFreeAdamW::update(const Update& update) const {
  const double t = ++update.slot("average_count")[0];
  if (t == 1) {
    update.slot("z").assign(update.value);
    update.slot("average").assign(update.value);
  }
  // The sum is in units of the highest rate's square. At a steady rate it then counts, exactly.
  float& max_rate = update.slot("max_rate")[0];
  float& weight_sum = update.slot("weight_sum")[0];
  const auto rate = static_cast<float>(update.rate);
  if (rate > max_rate) {
    weight_sum *= (max_rate / rate) * (max_rate / rate);
    max_rate = rate;
  }
  const ScheduleFreeStep step{.rate = rate,
                              .share = 1 / ++weight_sum,
                              .decay = static_cast<float>(update.decay),
                              .towards_z = static_cast<float>(1 - beta1),
                              .unbias = static_cast<float>(1 / bias_correction(beta2, t)),
                              .second = MovingAverage(beta2),
                              .divisor = {epsilon, false}};
  update.map(step, kernels::writes(update.value), kernels::reads(update.gradient),
             kernels::writes(update.slot("average")), kernels::writes(update.slot("z")),
             kernels::writes(update.slot("v")));
}

}  // namespace descent
