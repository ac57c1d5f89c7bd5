#pragma once

#include <functional>
#include <map>
#include <optional>

#include "descent/optim/recipe.hpp"

namespace descent::detail {

/// Answers what the learning rate and the momentum are at a step, and keeps the schedules' state.
class Rates {
 public:
  /// `recipe` must outlive this.
  explicit Rates(const Recipe& recipe) : recipe_(&recipe) {}

  /// Gives the recipe's schedules their state; throws if one lacks a length that it needs.
  void bind(SlotStore& store);

  /// These replace the top-level rule's own numbers; empty, they no longer do.
  void set_rate_function(std::function<double(std::int64_t)> rate) { rate_ = std::move(rate); }
  void set_momentum_function(std::function<double(std::int64_t)> momentum) {
    momentum_ = std::move(momentum);
  }
  bool has_momentum_function() const { return momentum_ != nullptr; }

  /// learning_rate * schedule(step), for the rule and the schedule of these `params` entries.
  double rate(std::optional<std::size_t> rule_entry, std::optional<std::size_t> schedule_entry,
              Clock clock) const;

  /// The top-level rule's momentum, if it has one.
  std::optional<double> momentum(Clock clock) const;

  void observe(double loss) const;

 private:
  struct Bound {
    Schedule schedule;
    Tensor state;

    double factor(Clock clock) const { return schedule.factor(clock, state.values()); }
  };

  static Bound bind_one(const Schedule& schedule, const std::string& key, SlotStore& store);

  const Recipe* recipe_;
  std::map<std::optional<std::size_t>, Bound> schedules_;
  std::optional<Bound> momentum_schedule_;
  std::map<std::size_t, double> entry_rates_;
  std::function<double(std::int64_t)> rate_;
  std::function<double(std::int64_t)> momentum_;
};

/// Return the number if it can be a learning rate or a momentum, and throw if not.
double checked_rate(double rate);
double checked_momentum(double momentum);

}  // namespace descent::detail
