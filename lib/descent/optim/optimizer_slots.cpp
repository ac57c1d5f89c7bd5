// The part of Optimizer that hands out, saves and restores its slots.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/optim/optimizer_state.hpp"

namespace descent {

struct SwapElements {
  DESCENT_HOST_DEVICE void operator()(float& one, float& other) const { std::swap(one, other); }
};

Tensor Optimizer::slot(const std::string& variable, const std::string& slot) {
  const auto lock = state_->lock();
  state_->bring_momentum_to(state_->clock);
  state_->trained_parameter(variable).make_slots(state_->slots);
  const Tensor* found = state_->slots.find(variable + '/' + slot);
  if (found == nullptr) {
    throw InputError(fmt::format("{} has no slot {}; {}", quote(variable), quote(slot),
                                 suggest(slot, slot_names())));
  }
  return *found;
}

Tensor Optimizer::add_slot(const std::string& variable, const SlotSpec& spec) {
  const auto lock = state_->lock();
  detail::Parameter& parameter = state_->trained_parameter(variable);
  parameter.make_slots(state_->slots);
  if (parameter.uses_slot(spec.name)) {
    throw InputError(fmt::format(
        "the optimizer itself uses the slot {}; read it with slot(), or choose another name",
        quote(spec.name)));
  }
  return state_->slots.ensure(variable + '/' + spec.name, spec, parameter.variable().value);
}

Tensor Optimizer::add_state(const SlotSpec& spec) {
  const auto lock = state_->lock();
  if (spec.name.find('/') != std::string::npos) {
    throw InputError(fmt::format("{}: a '/' is for the slots of variables", quote(spec.name)));
  }
  return state_->slots.ensure(spec.name, spec, Tensor::zeros({}));
}

std::vector<std::string> Optimizer::slot_names() const {
  const auto lock = state_->lock();
  std::set<std::string> names;
  for (const NamedTensor& slot : state_->slots.all()) {
    if (const std::size_t slash = slot.name.rfind('/'); slash != std::string::npos) {
      names.insert(slot.name.substr(slash + 1));
    }
  }
  return {names.begin(), names.end()};
}

OptimizerWeights Optimizer::view_weights() {
  const auto lock = state_->lock();
  state_->make_all_slots();
  return {state_->clock.step, state_->slots.all()};
}

OptimizerWeights Optimizer::get_weights() {
  const auto lock = state_->lock();
  OptimizerWeights weights = view_weights();
  for (NamedTensor& slot : weights.slots) {
    slot.tensor = slot.tensor.clone();
  }
  return weights;
}

void Optimizer::set_weights(const OptimizerWeights& weights) {
  const auto lock = state_->lock();
  if (weights.iterations < 0) {
    throw InputError(fmt::format("the iteration count is negative: {}", weights.iterations));
  }
  state_->make_all_slots();
  state_->slots.assign(weights.slots);
  state_->clock.step = weights.iterations;
}

void Optimizer::swap_averages() {
  const auto lock = state_->lock();
  for (const detail::Parameter& parameter : state_->parameters.all()) {
    if (const Tensor* average = parameter.average()) {
      kernels::Executor(average->device())
          .map(average->size(), SwapElements(), kernels::writes(*average),
               kernels::writes(parameter.variable().value));
    }
  }
  state_->averages_are_swapped = !state_->averages_are_swapped;
}

}  // namespace descent
