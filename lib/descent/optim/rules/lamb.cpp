#include "descent/optim/rules/lamb.hpp"

#include <cmath>

#include "descent/kernels/total.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

struct LambDirection {
  float correction;
  float eps;
  float decay;
  MovingAverage first;
  MovingAverage second;

  DESCENT_HOST_DEVICE void operator()(float& u, float w, float g, float& m, float& v) const {
    u = correction * first.add(m, g) / (std::sqrt(second.add(v, g * g)) + eps) + decay * w;
  }
};

void Lamb::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
}

std::vector<SlotSpec> Lamb::slots() const { return {SlotSpec::scalar("step"), {"m"}, {"v"}}; }

void Lamb::update(const Update& update) const {
  const double t = update.count();
  const double root_correction = std::sqrt(bias_correction(beta2, t));
  const LambDirection find_direction{
      .correction = static_cast<float>(root_correction / bias_correction(beta1, t)),
      .eps = divisor_floor(epsilon * root_correction),
      .decay = static_cast<float>(update.decay),
      .first = MovingAverage(beta1),
      .second = MovingAverage(beta2)};
  const std::size_t size = update.value.size();
  float* direction = update.scratch(size);
  update.map(find_direction, direction, kernels::reads(update.value),
             kernels::reads(update.gradient), kernels::writes(update.slot("m")),
             kernels::writes(update.slot("v")));

  const double value_squares = kernels::sum_of_squares(update.value);
  const double direction_squares =
      kernels::Total().add_squares(update.value.device(), size, direction).value();
  const bool has_ratio = value_squares > 0 && direction_squares > 0;
  const double trust = has_ratio ? std::sqrt(value_squares / direction_squares) : 1;
  update.map(DecayAndMove{1, static_cast<float>(update.rate * trust)},
             kernels::writes(update.value), kernels::reads(direction));
}

}  // namespace descent
