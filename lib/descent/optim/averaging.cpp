#include "descent/optim/averaging.hpp"

#include <algorithm>

#include "descent/optim/rules/parts.hpp"

namespace descent {

void Averaging::declare(Options& options) {
  options.add("decay", decay, "Share of the average that each update keeps.").at_least(0).below(1);
  options.add(
      "warmup", warmup,
      "Use a lower decay during the first updates, so that the earliest weights fade quickly.");
}

std::vector<SlotSpec> Averaging::slots() {
  return {{"average"}, SlotSpec::scalar("average_count")};
}

void Averaging::record(const Update& update) const {
  const double before = update.slot("average_count")[0]++;
  const double kept = warmup ? std::min(decay, (1 + before) / (10 + before)) : decay;
  update.map(MovingAverage(before == 0 ? 0 : kept), kernels::writes(update.slot("average")),
             kernels::reads(update.value));
}

const Tensor* Averaging::find_in(std::span<const NamedTensor> slots) {
  const auto count = std::ranges::find(slots, "average_count", &NamedTensor::name);
  if (count == slots.end() || count->tensor[0] == 0) {
    return nullptr;
  }
  return &std::ranges::find(slots, "average", &NamedTensor::name)->tensor;
}

}  // namespace descent
