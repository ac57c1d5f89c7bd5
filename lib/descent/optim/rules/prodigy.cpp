#include "descent/optim/rules/prodigy.hpp"

#include "descent/kernels/total.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

struct ProdigyProgress {
  DESCENT_HOST_DEVICE float operator()(float g, float start, float w) const {
    return g * (start - w);
  }
};

struct ProdigySums {
  float estimate;
  float kept;
  float share;
  MovingAverage first;
  MovingAverage second;

  DESCENT_HOST_DEVICE void operator()(float g, float& m, float& v, float& s) const {
    first.add(m, estimate * g);
    second.add(v, estimate * g * estimate * g);
    s = kept * s + share * g;
  }
};

struct ProdigyStep {
  float rate;
  float decay;
  float floor;

  DESCENT_HOST_DEVICE void operator()(float& w, float m, float v) const {
    w -= rate * (m / (std::sqrt(v) + floor) + decay * w);
  }
};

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
  const float* g = kernels::reads(update.gradient);
  const double progress =
      kernels::Total()
          .add(update.value.device(), update.value.size(), ProdigyProgress(), g,
               kernels::reads(update.slot("start")), kernels::reads(update.value))
          .value();
  float& numerator = update.slot("numerator")[0];
  numerator = static_cast<float>(kept * numerator + rate * growth * progress);

  const ProdigySums add{
      .estimate = static_cast<float>(estimate),
      .kept = static_cast<float>(kept),
      .share = static_cast<float>((rule.safeguard_warmup ? estimate : rate) * growth),
      .first = MovingAverage(rule.beta1),
      .second = MovingAverage(rule.beta2)};
  update.map(add, g, kernels::writes(update.slot("m")), kernels::writes(update.slot("v")),
             kernels::writes(update.slot("s")));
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
  kernels::Total magnitudes;
  for (const Update& update : updates) {
    add_to_prodigy_sums(*this, update, before);
    numerator += update.slot("numerator")[0];
    magnitudes.add(update.value.device(), update.value.size(), kernels::Magnitude(),
                   kernels::reads(update.slot("s")));
  }
  const double denominator = magnitudes.value();
  const double after =
      std::max(before, denominator > 0 ? coefficient * numerator / denominator : 0);
  for (const Update& update : updates) {
    update.slot("estimate")[0] = static_cast<float>(after);
    const ProdigyStep step{.rate = static_cast<float>(prodigy_rate(*this, update, before)),
                           .decay = static_cast<float>(update.decay),
                           .floor = divisor_floor(after * epsilon)};
    update.map(step, kernels::writes(update.value), kernels::reads(update.slot("m")),
               kernels::reads(update.slot("v")));
  }
}

}  // namespace descent
