#include "descent/optim/rules/adam.hpp"

#include <algorithm>
#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct AdamStep {
  float rate;
  float eps;
  MovingAverage first;
  MovingAverage second;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m, float& v) const {
    w -= rate * first.add(m, g) / (std::sqrt(second.add(v, g * g)) + eps);
  }
  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& m, float& v, float& v_max) const {
    v_max = std::max(v_max, second.add(v, g * g));
    w -= rate * first.add(m, g) / (std::sqrt(v_max) + eps);
  }
};

template <bool NamedAdamW>
void BasicAdam<NamedAdamW>::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("amsgrad", amsgrad, "Divide by the largest second moment so far.");
  options.add("epsilon_hat", epsilon_hat,
              "Add epsilon before the bias correction, as Caffe and Keras do.");
}

template <bool NamedAdamW>
std::vector<SlotSpec> BasicAdam<NamedAdamW>::slots() const {
  std::vector<SlotSpec> slots{SlotSpec::scalar("step"), {"m"}, {"v"}};
  if (amsgrad) {
    slots.push_back({"v_max"});
  }
  return slots;
}

template <bool NamedAdamW>
void BasicAdam<NamedAdamW>::update(const Update& update) const {
  // Both corrections move into the constants, which leaves one root and one division per element.
  const double t = update.count();
  const double root_correction = std::sqrt(bias_correction(beta2, t));
  const auto rate = static_cast<float>(update.rate * root_correction / bias_correction(beta1, t));
  const float eps = divisor_floor(epsilon_hat ? epsilon : epsilon * root_correction);
  const AdamStep step{rate, eps, MovingAverage(beta1), MovingAverage(beta2)};
  if (amsgrad) {
    update.each(step, update.slot("m"), update.slot("v"), update.slot("v_max"));
  } else {
    update.each(step, update.slot("m"), update.slot("v"));
  }
}

template struct BasicAdam<false>;
template struct BasicAdam<true>;

}  // namespace descent
