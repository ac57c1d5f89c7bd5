#include "descent/optim/rules/ftrl.hpp"

#include <cmath>

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct FtrlStep {
  float per_rate;
  float shrinkage;
  float threshold;
  float stiffness;
  float tiny;

  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& squares, float& z) const {
    const float before = std::sqrt(squares);
    squares += g * g;
    const float after = std::sqrt(squares);
    // The difference of the two roots, without its cancellation.
    const float growth = g * g / (after + before + tiny);
    z += g + (shrinkage - growth * per_rate) * w;
    w = (std::min(std::max(z, -threshold), threshold) - z) / (after * per_rate + stiffness);
  }
};

void Ftrl::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options
      .add("initial_accumulator", initial_accumulator,
           "The initial value of the accumulated squared gradients.")
      .at_least(0);
  options.add("l1", l1, "A weight is zero while its summed gradient stays below this.").at_least(0);
  options.add("l2", l2, "A penalty on squared weights that steadies the first steps.").at_least(0);
  options.add("l2_shrinkage", l2_shrinkage, "A penalty on squared weights in each gradient.")
      .at_least(0);
  options
      .add("beta", beta, "This is added to the square root of the accumulated squared gradients.")
      .at_least(0);
}

std::vector<SlotSpec> Ftrl::slots() const {
  return {{"squares", init::Constant{initial_accumulator}}, {"z"}};
}

void Ftrl::update(const Update& update) const {
  // The formula's limit would be weights of zero, but a rate of zero means no step.
  if (static_cast<float>(update.rate) == 0) {
    return;
  }
  const FtrlStep step{.per_rate = static_cast<float>(1 / update.rate),
                      .shrinkage = static_cast<float>(2 * l2_shrinkage),
                      .threshold = static_cast<float>(l1),
                      .stiffness = divisor_floor(beta / update.rate + 2 * l2),
                      .tiny = divisor_floor(0)};
  update.each(step, update.slot("squares"), update.slot("z"));
}

}  // namespace descent
