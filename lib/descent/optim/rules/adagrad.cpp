#include "descent/optim/rules/adagrad.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct AdagradStep {
  float rate;
  RootDivisor divisor;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& s) const {
    s += g * g;
    w -= rate * g / divisor.of(s);
  }
};

void Adagrad::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_accumulator(options, epsilon, initial_accumulator, epsilon_in_sqrt);
}

std::vector<SlotSpec> Adagrad::slots() const {
  return {{"sum", init::Constant{initial_accumulator}}};
}

void Adagrad::update(const Update& update) const {
  update.each(AdagradStep{static_cast<float>(update.rate), {epsilon, epsilon_in_sqrt}},
              update.slot("sum"));
}

}  // namespace descent
