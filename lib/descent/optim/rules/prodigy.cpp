#include "descent/optim/rules/prodigy.hpp"

#include "descent/kernels/reduction.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {
namespace {

/// The r of the equations, once the step is counted.
double prodigy_rate(const Prodigy& rule, const Update& update, double estimate) {
  const double t = update.slot("step")[0];
  return estimate * update.rate * std::sqrt(bias_correction(rule.beta2, t)) /
         bias_correction(rule.beta1, t);
}

/// Updates m, v, s and the tensor's own part of n.
void add_to_prodigy_sums(const Prodigy& rule, const Update& update, double estimate) {
  if (update.count() == 1) {
    update.slot("start").assign(update.value);
  }
  const double rate = prodigy_rate(rule, update, estimate);
  const double growth = estimate / rule.initial_estimate;
  const double kept = std::sqrt(rule.beta2);
  const float* w = update.value.data();
  const float* g = update.gradient.data();
  const float* start = update.slot("start").data();
  const auto progress = kernels::sum_in_lanes<double>(
      update.value.size(), [=](std::size_t i) { return g[i] * (start[i] - w[i]); });
  float& numerator = update.slot("numerator")[0];
  numerator = static_cast<float>(kept * numerator + rate * growth * progress);

  const MovingAverage first(rule.beta1);
  const MovingAverage second(rule.beta2);
  const auto add = [=, d = static_cast<float>(estimate), b = static_cast<float>(kept),
                    share = static_cast<float>((rule.safeguard_warmup ? estimate : rate) * growth)](
                       float slope, float& m, float& v, float& s) {
    first.add(m, d * slope);
    second.add(v, d * slope * d * slope);
    s = b * s + share * slope;
  };
  kernels::for_each_element(update.team, update.value.size(), add, g, update.slot("m").data(),
                            update.slot("v").data(), update.slot("s").data());
}

}  // namespace

void Prodigy::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("initial_estimate", initial_estimate, "What the estimated rate starts from.")
      .above(0);
  options.add("coefficient", coefficient, "Multiplies the estimated rate.").above(0);
  options.add("safeguard_warmup", safeguard_warmup,
              "Keep a warm-up's low rates from inflating the estimate.");
}

std::vector<SlotSpec> Prodigy::slots() const {
  return {SlotSpec::scalar("step"),
          SlotSpec::scalar("estimate", initial_estimate),
          SlotSpec::scalar("numerator"),
          {"start"},
          {"m"},
          {"v"},
          {"s"}};
}

void Prodigy::update(std::span<const Update> updates) const {
  double before = 0;
  for (const Update& update : updates) {
    before = std::max<double>(before, update.slot("estimate")[0]);
  }
  double numerator = 0;
  double denominator = 0;
  for (const Update& update : updates) {
    add_to_prodigy_sums(*this, update, before);
    numerator += update.slot("numerator")[0];
    denominator += kernels::sum_in_lanes<double>(
        update.value.size(),
        [s = update.slot("s").data()](std::size_t i) { return std::abs(s[i]); });
  }
  const double after =
      std::max(before, denominator > 0 ? coefficient * numerator / denominator : 0);
  for (const Update& update : updates) {
    update.slot("estimate")[0] = static_cast<float>(after);
    const auto move = [rate = static_cast<float>(prodigy_rate(*this, update, before)),
                       decay = static_cast<float>(update.decay),
                       floor = divisor_floor(after * epsilon)](float& w, float m, float v) {
      w -= rate * (m / (std::sqrt(v) + floor) + decay * w);
    };
    kernels::for_each_element(update.team, update.value.size(), move, update.value.data(),
                              update.slot("m").data(), update.slot("v").data());
  }
}

}  // namespace descent
