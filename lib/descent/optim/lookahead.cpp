#include "descent/optim/lookahead.hpp"

namespace descent {

struct LookaheadPull {
  float share;

  DESCENT_HOST_DEVICE void operator()(float& w, float& slow) const {
    slow += share * (w - slow);
    w = slow;
  }
};

void Lookahead::declare(Options& options) {
  options.add("period", period, "Updates between two pulls.").at_least(1).at_most(1e6);
  options
      .add("alpha", alpha,
           "The share of the way that the slow weights move towards the current ones at each pull.")
      .above(0)
      .at_most(1);
}

std::vector<SlotSpec> Lookahead::slots() { return {{"slow"}, SlotSpec::scalar("slow_age", -1)}; }

void Lookahead::before_rule(const Update& update) {
  float& age = update.slot("slow_age")[0];
  if (age < 0) {
    update.slot("slow").assign(update.value);
    age = 0;
  }
}

void Lookahead::after_rule(const Update& update) const {
  float& age = update.slot("slow_age")[0];
  if (++age < static_cast<float>(period)) {
    return;
  }
  age = 0;
  update.map(LookaheadPull{static_cast<float>(alpha)}, kernels::writes(update.value),
             kernels::writes(update.slot("slow")));
}

}  // namespace descent
