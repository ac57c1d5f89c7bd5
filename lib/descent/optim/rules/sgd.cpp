#include "descent/optim/rules/sgd.hpp"

namespace descent {

void Sgd::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("momentum", momentum, "Share of the velocity that is kept.").at_least(0).below(1);
  options.add("nesterov", nesterov, "Look ahead along the velocity.");
  options.add("lr_in_momentum", lr_in_momentum,
              "Scale gradients by the rate as they enter the velocity, as Caffe and Keras do.");
}

std::vector<SlotSpec> Sgd::slots() const {
  if (momentum == 0) {
    return {};
  }
  return {{"velocity"}};
}

void Sgd::update(const Update& update) const {
  const auto rate = static_cast<float>(update.rate);
  if (update.slots.empty()) {
    update.each([=](float& w, float g) { w -= rate * g; });
    return;
  }
  const auto mu = static_cast<float>(momentum);
  const float rate_inside = lr_in_momentum ? rate : 1;
  const float rate_outside = lr_in_momentum ? 1 : rate;
  update.each(
      [=, ahead = nesterov](float& w, float g, float& v) {
        v = mu * v + rate_inside * g;
        w -= rate_outside * (ahead ? rate_inside * g + mu * v : v);
      },
      update.slot("velocity"));
}

}  // namespace descent
