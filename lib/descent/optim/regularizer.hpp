#pragma once

#include "descent/core/component.hpp"
#include "descent/optim/reach.hpp"
#include "descent/optim/target.hpp"

namespace descent {

/// A struct that adds a penalty's gradient, times `decay_mult`, to each target's gradient. It may
/// have two more functions. `void check(const std::vector<NamedShape>&)
/// const` can refuse the tensors before any update. `double penalty(Targets, Clock)
/// const` returns the penalty's value, which `lbfgs` needs.
template <class T>
concept RegularizerType = Typed<T> && requires(const T& regularizer, Targets targets, Clock clock) {
  regularizer.add_gradient(targets, clock);
};

/// Holds a regularizer of any type, by value.
class Regularizer : public Component {
 public:
  /// The default is `none`, which adds no penalty.
  Regularizer();

  template <RegularizerType T>
  Regularizer(T regularizer)
      : Component(std::in_place, std::move(regularizer)),
        reach_([](const Regularizer& self) { return reach_of(self.held<T>()); }),
        add_gradient_([](const Regularizer& self, Targets targets, Clock clock) {
          self.held<T>().add_gradient(targets, clock);
        }) {
    if constexpr (requires(Targets targets) { held<T>().penalty(targets, Clock{}); }) {
      penalty_ = [](const Regularizer& self, Targets targets, Clock clock) -> double {
        return self.held<T>().penalty(targets, clock);
      };
    }
    if constexpr (requires { &T::check; }) {
      check_ = [](const Regularizer& self, const std::vector<NamedShape>& tensors) {
        self.held<T>().check(tensors);
      };
    }
  }

  /// Throws InputError if it cannot work on these tensors.
  void check(const std::vector<NamedShape>& tensors) const {
    if (check_ != nullptr) {
      check_(*this, tensors);
    }
  }

  bool is_none() const { return type() == "none"; }
  Reach reach() const { return reach_(*this); }
  void add_gradient(Targets targets, Clock clock) const { add_gradient_(*this, targets, clock); }
  /// Returns the penalty's value. Throws InputError if the type has no `penalty` function.
  double penalty(Targets targets, Clock clock) const;

  static Registry<Regularizer>& registry();

 private:
  Reach (*reach_)(const Regularizer&);
  void (*add_gradient_)(const Regularizer&, Targets, Clock);
  double (*penalty_)(const Regularizer&, Targets, Clock) = nullptr;
  void (*check_)(const Regularizer&, const std::vector<NamedShape>&) = nullptr;
};

}  // namespace descent
