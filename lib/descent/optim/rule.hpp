#pragma once

#include <optional>
#include <vector>

#include "descent/core/component.hpp"
#include "descent/optim/reach.hpp"
#include "descent/optim/slots.hpp"
#include "descent/optim/update.hpp"

namespace descent {

/// A struct that is an update rule. If it has a member `momentum` or `beta1`,
/// Optimizer::set_momentum changes that member. Its `update` takes either one tensor's Update, or a
/// span with the Updates of all the tensors that use the rule.
template <class T>
concept RuleType = Typed<T> && requires(const T& rule) {
  { rule.learning_rate } -> std::same_as<const double&>;
  { rule.weight_decay } -> std::same_as<const double&>;
  { rule.slots() } -> std::same_as<std::vector<SlotSpec>>;
} && (requires(const T& rule, const Update& update) { rule.update(update); } ||
      requires(const T& rule, std::span<const Update> updates) { rule.update(updates); });

/// Holds an update rule of any type, by value.
class Rule : public Component {
 public:
  /// The default rule is Adam.
  Rule();

  template <RuleType T>
  Rule(T rule) : Component(std::in_place, std::move(rule)), calls_(&calls_of<T>) {}

  double learning_rate() const { return calls_->learning_rate(*this); }
  double weight_decay() const { return calls_->weight_decay(*this); }
  /// The rule's `momentum` or `beta1`. It is empty for a rule that has neither.
  std::optional<double> momentum() const { return calls_->momentum(*this); }
  Reach reach() const { return calls_->reach(*this); }
  std::vector<SlotSpec> slots() const { return calls_->slots(*this); }
  void update(std::span<const Update> updates) const { calls_->update(*this, updates); }

  void set_learning_rate(double rate) { calls_->set_learning_rate(*this, rate); }
  void set_momentum(double momentum) { calls_->set_momentum(*this, momentum); }

  static Registry<Rule>& registry();

 private:
  struct Calls {
    double (*learning_rate)(const Rule&);
    double (*weight_decay)(const Rule&);
    std::optional<double> (*momentum)(const Rule&);
    Reach (*reach)(const Rule&);
    std::vector<SlotSpec> (*slots)(const Rule&);
    void (*update)(const Rule&, std::span<const Update>);
    void (*set_learning_rate)(Rule&, double);
    void (*set_momentum)(Rule&, double);
  };

  /// The member that holds the rule's momentum; null if there is none.
  template <class T>
  static auto momentum_in(T& rule) -> decltype(&rule.learning_rate) {
    if constexpr (requires { rule.momentum; }) {
      return &rule.momentum;
    } else if constexpr (requires { rule.beta1; }) {
      return &rule.beta1;
    } else {
      return nullptr;
    }
  }

  template <class T>
  static const Calls calls_of;

  const Calls* calls_;
};

template <class T>
const Rule::Calls Rule::calls_of{
    [](const Rule& self) { return self.held<T>().learning_rate; },
    [](const Rule& self) { return self.held<T>().weight_decay; },
    [](const Rule& self) {
      const double* member = momentum_in(self.held<T>());
      return member != nullptr ? std::optional(*member) : std::nullopt;
    },
    [](const Rule& self) { return reach_of(self.held<T>()); },
    [](const Rule& self) { return self.held<T>().slots(); },
    [](const Rule& self, std::span<const Update> updates) {
      if constexpr (requires { self.held<T>().update(updates); }) {
        self.held<T>().update(updates);
      } else {
        for (const Update& update : updates) {
          self.held<T>().update(update);
        }
      }
    },
    [](Rule& self, double rate) { self.held<T>().learning_rate = rate; },
    [](Rule& self, double momentum) {
      if (double* member = momentum_in(self.held<T>())) {
        *member = momentum;
      }
    }};

/// Declares the two options that every rule has.
void declare_rate_and_decay(Options& options, double& learning_rate, double& weight_decay);

}  // namespace descent
