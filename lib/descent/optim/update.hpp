#pragma once

#include <span>
#include <string_view>

#include "descent/core/tensor.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/kernels/executor.hpp"
#include "descent/optim/clock.hpp"

namespace descent {

/// Applies the decoupled decay to a weight, and then a rule's own function.
template <class Element>
struct AfterDecay {
  float kept;
  Element element;

  template <class... Slots>
  DESCENT_HOST_DEVICE void operator()(float& weight, float gradient, Slots&... slots) const {
    float decayed = weight * kept;
    element(decayed, gradient, slots...);
    weight = decayed;
  }
};

/// What a rule is given to update one tensor. The gradient and the slots share the tensor's layout
/// and its device, but slots of a single number lie on the CPU.
struct Update {
  const Tensor& value;
  /// The regularizer and the gradient constraints have already been applied to this. A rule must
  /// not write to it.
  const Tensor& gradient;
  std::span<const NamedTensor> slots;
  /// learning_rate * lr_mult * schedule(step).
  double rate;
  /// weight_decay * decay_mult.
  double decay;
  Clock clock;
  ThreadPool& pool;
  Tensor& scratch_memory;

  /// One of the slots that the rule's `slots()` lists.
  const Tensor& slot(std::string_view name) const;
  bool has_slot(std::string_view name) const;

  /// Adds one to the scalar slot "step" and returns it. This is the tensor's own number of updates,
  /// which bias corrections need. The count is a float, as in PyTorch, so it stops at 2^24. The
  /// corrections have no effect by then.
  double count() const { return ++slot("step")[0]; }

  /// Runs loops on the tensor's device.
  kernels::Executor executor() const { return {value.device(), pool}; }

  /// Returns uninitialized memory on the tensor's device. It is valid only during this update.
  float* scratch(std::size_t size) const;

  /// The loop that most rules need. For each element it applies the decoupled decay and then calls
  /// `element(float& weight, float gradient, float& slot...)`.
  template <class Element, std::same_as<Tensor>... Slots>
  void each(Element element, const Slots&... state) const {
    map(AfterDecay<Element>{static_cast<float>(1 - rate * decay), element}, kernels::writes(value),
        kernels::reads(gradient), kernels::writes(state)...);
  }

  /// Calls `element(arrays[i]...)` for each of the tensor's elements.
  template <class Element, class... Numbers>
  void map(Element element, Numbers*... arrays) const {
    executor().map(value.size(), element, arrays...);
  }
};

}  // namespace descent
