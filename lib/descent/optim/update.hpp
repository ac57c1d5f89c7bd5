#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "descent/core/team.hpp"
#include "descent/core/tensor.hpp"
#include "descent/kernels/elementwise.hpp"
#include "descent/optim/clock.hpp"

namespace descent {

/// What a rule is given to update one tensor. The gradient and the slots share the tensor's layout.
struct Update {
  const Tensor& value;
  /// After the regularizer and the gradient constraints. Not to be written.
  const Tensor& gradient;
  std::span<const NamedTensor> slots;
  /// learning_rate * lr_mult * schedule(step).
  double rate;
  /// weight_decay * decay_mult.
  double decay;
  Clock clock;
  Team& team;
  std::vector<float>& scratch_memory;

  /// One of the slots that the rule's `slots()` lists.
  const Tensor& slot(std::string_view name) const;
  bool has_slot(std::string_view name) const;

  /// Adds one to the scalar slot "step" and returns it: this tensor's own number of updates, which
  /// bias corrections need. It is a float, as in PyTorch; by 2^24 the corrections are long over.
  double count() const { return ++slot("step")[0]; }

  /// Memory for this call alone, with arbitrary content.
  float* scratch(std::size_t size) const;

  /// The loop that most rules need. For each element it applies the decoupled decay and then calls
  /// `element(float& weight, float gradient, float& slot...)`.
  template <class Element, std::same_as<Tensor>... Slots>
  void each(Element element, const Slots&... state) const {
    const auto kept = static_cast<float>(1 - rate * decay);
    const auto decay_and_update = [=](float& weight, float slope, auto&... slot_elements) {
      float decayed = weight * kept;
      element(decayed, slope, slot_elements...);
      weight = decayed;
    };
    kernels::for_each_element(team, value.size(), decay_and_update, value.data(), gradient.data(),
                              state.data()...);
  }
};

}  // namespace descent
