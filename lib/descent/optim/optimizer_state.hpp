#pragma once

#include <mutex>
#include <set>

#include "descent/optim/optimizer.hpp"
#include "descent/optim/parameter_set.hpp"
#include "descent/optim/rates.hpp"

namespace descent {

struct Lbfgs;

/// All that an Optimizer holds, out of its callers' sight. Only `lock` is safe without the lock.
class Optimizer::State {
 public:
  /// Throws InputError if the recipe is faulty or does not fit the variables.
  State(Recipe given, const Variables& variables, OptimizerSettings given_settings);

  /// Recursive, so that a callable rate may ask the optimizer about itself.
  std::unique_lock<std::recursive_mutex> lock() const;

  detail::Parameter& parameter(const std::string& name);
  /// Throws for a frozen one.
  detail::Parameter& trained_parameter(const std::string& name);

  void update(std::span<const Gradient> gradients, Clock when, std::optional<double> given_rate);
  /// One step of L-BFGS, from the loss and the gradients of the present values.
  void search(const Lbfgs& rule, const LossAndGradients& first,
              const std::function<LossAndGradients()>& evaluate);
  void count_step(GlobalStep* global_step);
  /// Gives each parameter under the top-level rule the momentum of that moment.
  void bring_momentum_to(Clock when);
  void make_all_slots();
  void require_momentum() const;

  OptimizerSettings settings;
  Recipe recipe;
  SlotStore slots;
  detail::ParameterSet parameters;
  detail::Rates rates;
  Clock clock;
  /// The variables that `register_spec` has been called for.
  std::set<std::string> registered;
  bool averages_are_swapped = false;

 private:
  void require_own_values() const;
  ThreadPool& pool() const {
    return settings.pool != nullptr ? *settings.pool : ThreadPool::solo();
  }

  mutable std::recursive_mutex mutex_;
};

}  // namespace descent
