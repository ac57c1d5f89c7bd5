#pragma once

#include "descent/core/component.hpp"
#include "descent/optim/reach.hpp"
#include "descent/optim/target.hpp"

namespace descent {

/// A struct that limits gradients before the rule sees them.
template <class T>
concept GradientConstraint =
    Typed<T> && requires(const T& constraint, Targets targets, Clock clock) {
      constraint.limit_gradients(targets, clock);
    };

/// A struct that limits values after the rule has moved them.
template <class T>
concept ValueConstraint = Typed<T> && requires(const T& constraint, Targets targets, Clock clock) {
  constraint.limit_values(targets, clock);
};

/// Holds a constraint of any type, by value.
class Constraint : public Component {
 public:
  /// The default is `none`, which limits nothing.
  Constraint();

  template <class T>
    requires GradientConstraint<T> || ValueConstraint<T>
  Constraint(T constraint)
      : Component(std::in_place, std::move(constraint)),
        reach_([](const Constraint& self) { return reach_of(self.held<T>()); }) {
    if constexpr (GradientConstraint<T>) {
      limit_gradients_ = [](const Constraint& self, Targets targets, Clock clock) {
        self.held<T>().limit_gradients(targets, clock);
      };
    }
    if constexpr (ValueConstraint<T>) {
      limit_values_ = [](const Constraint& self, Targets targets, Clock clock) {
        self.held<T>().limit_values(targets, clock);
      };
    }
  }

  Reach reach() const { return reach_(*this); }
  bool limits_gradients() const { return limit_gradients_ != nullptr; }

  void limit_gradients(Targets targets, Clock clock) const {
    if (limits_gradients()) {
      limit_gradients_(*this, targets, clock);
    }
  }
  void limit_values(Targets targets, Clock clock) const {
    if (limit_values_ != nullptr) {
      limit_values_(*this, targets, clock);
    }
  }

  static Registry<Constraint>& registry();

 private:
  using Limit = void (*)(const Constraint&, Targets, Clock);

  Reach (*reach_)(const Constraint&);
  Limit limit_gradients_ = nullptr;
  Limit limit_values_ = nullptr;
};

/// Constraints are applied in order. Gradient constraints run before the rule, and value
/// constraints run after it.
using Constraints = std::vector<Constraint>;

}  // namespace descent
