#include "descent/optim/rules/lamb.hpp"

#include <cmath>

#include "descent/kernels/reduction.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

void Lamb::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
}

std::vector<SlotSpec> Lamb::slots() const { return {SlotSpec::scalar("step"), {"m"}, {"v"}}; }

void Lamb::update(const Update& update) const {
  const double t = update.count();
  const double root_correction = std::sqrt(bias_correction(beta2, t));
  const auto correction = static_cast<float>(root_correction / bias_correction(beta1, t));
  const float eps = divisor_floor(epsilon * root_correction);
  const auto decay = static_cast<float>(update.decay);
  const MovingAverage first(beta1);
  const MovingAverage second(beta2);

  const std::size_t size = update.value.size();
  float* direction = update.scratch(size);
  const auto find_direction = [=](float& u, float w, float g, float& m, float& v) {
    u = correction * first.add(m, g) / (std::sqrt(second.add(v, g * g)) + eps) + decay * w;
  };
  kernels::for_each_element(update.team, size, find_direction, direction, update.value.data(),
                            update.gradient.data(), update.slot("m").data(),
                            update.slot("v").data());

  const double value_squares = kernels::sum_of_squares(update.value.values());
  const double direction_squares = kernels::sum_of_squares({direction, size});
  const bool has_ratio = value_squares > 0 && direction_squares > 0;
  const double trust = has_ratio ? std::sqrt(value_squares / direction_squares) : 1;
  const auto move = [rate = static_cast<float>(update.rate * trust)](float& w, float u) {
    w -= rate * u;
  };
  kernels::for_each_element(update.team, size, move, update.value.data(), direction);
}

}  // namespace descent
