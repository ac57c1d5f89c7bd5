#include "descent/optim/wrappers.hpp"

#include <algorithm>

#include "descent/optim/rules/moments.hpp"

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

void Averaging::declare(Options& options) {
  options.add("decay", decay, "Share of the average that each update keeps.").at_least(0).below(1);
  options.add("warmup", warmup, "Keep less during the first updates.");
}

std::vector<SlotSpec> Averaging::slots() {
  return {{"average"}, SlotSpec::scalar("average_count")};
}

void Averaging::record(const Update& update) const {
  const double before = update.slot("average_count")[0]++;
  const double kept = warmup ? std::min(decay, (1 + before) / (10 + before)) : decay;
  const MovingAverage moving(before == 0 ? 0 : kept);
  kernels::for_each_element(
      update.team, update.value.size(), [=](float w, float& average) { moving.add(average, w); },
      update.value.data(), update.slot("average").data());
}

}  // namespace descent
