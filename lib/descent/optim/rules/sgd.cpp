#include "descent/optim/rules/sgd.hpp"

#include "descent/optim/rules/parts.hpp"

namespace descent {

struct SgdStep {
  float rate;
  DESCENT_HOST_DEVICE void operator()(float& w, float g) const { w -= rate * g; }
};

struct MomentumStep {
  Velocity velocity;
  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& v) const {
    w -= velocity.push(v, g);
  }
};

struct NesterovStep {
  Velocity velocity;
  DESCENT_HOST_DEVICE void operator()(float& w, float g, float& v) const {
    w -= velocity.push_and_look_ahead(v, g);
  }
};

template <SgdDefaults Defaults>
void BasicSgd<Defaults>::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_velocity(options, momentum, lr_in_momentum);
  options.add(
      "nesterov", nesterov,
      "Nesterov momentum: step along the gradient plus the momentum times the new velocity.");
}

template <SgdDefaults Defaults>
std::vector<SlotSpec> BasicSgd<Defaults>::slots() const {
  if (momentum == 0) {
    return {};
  }
  return {{"velocity"}};
}

template <SgdDefaults Defaults>
void BasicSgd<Defaults>::update(const Update& update) const {
  const Velocity velocity(momentum, update.rate, lr_in_momentum);
  if (!update.has_slot("velocity")) {
    update.each(SgdStep{static_cast<float>(update.rate)});
  } else if (nesterov) {
    update.each(NesterovStep{velocity}, update.slot("velocity"));
  } else {
    update.each(MomentumStep{velocity}, update.slot("velocity"));
  }
}

template struct BasicSgd<SgdDefaults::plain>;
template struct BasicSgd<SgdDefaults::momentum>;
template struct BasicSgd<SgdDefaults::nesterov>;

}  // namespace descent
