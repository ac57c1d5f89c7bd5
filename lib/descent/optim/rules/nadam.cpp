#include "descent/optim/rules/nadam.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct NAdamStep {
  float on_m;
  float on_g;
  float eps;
  MovingAverage first;
  MovingAverage second;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m, float& v) const {
    w -= (on_m * first.add(m, g) + on_g * g) / (std::sqrt(second.add(v, g * g)) + eps);
  }
};

void NAdam::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("momentum_decay", momentum_decay, "How fast the momentum warms up.").at_least(0);
}

std::vector<SlotSpec> NAdam::slots() const {
  return {SlotSpec::scalar("step"), SlotSpec::scalar("mu_product", 1), {"m"}, {"v"}};
}

void NAdam::update(const Update& update) const {
  const double t = update.count();
  const auto mu = [this](double count) {
    return beta1 * (1 - std::pow(0.96, count * momentum_decay) / 2);
  };
  float& product = update.slot("mu_product")[0];
  product *= static_cast<float>(mu(t));

  const double root_correction = std::sqrt(bias_correction(beta2, t));
  const double rate = update.rate * root_correction;
  const NAdamStep step{.on_m = static_cast<float>(rate * mu(t + 1) / (1 - product * mu(t + 1))),
                       .on_g = static_cast<float>(rate * (1 - mu(t)) / (1 - double{product})),
                       .eps = divisor_floor(epsilon * root_correction),
                       .first = MovingAverage(beta1),
                       .second = MovingAverage(beta2)};
  update.each(step, update.slot("m"), update.slot("v"));
}

}  // namespace descent
