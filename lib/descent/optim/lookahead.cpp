#include "descent/optim/lookahead.hpp"

namespace descent {

void Lookahead::declare(Options& options) {
  options.add("period", period, "Updates between two pulls.").at_least(1).at_most(1e6);
  options.add("alpha", alpha, "How far the slow weights follow.").above(0).at_most(1);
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
  const auto pull = [share = static_cast<float>(alpha)](float& w, float& slow) {
    slow += share * (w - slow);
    w = slow;
  };
  kernels::for_each_element(update.team, update.value.size(), pull, update.value.data(),
                            update.slot("slow").data());
}

}  // namespace descent
