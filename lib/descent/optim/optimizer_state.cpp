#include "descent/optim/optimizer_state.hpp"

#include <fmt/format.h>

#include "descent/core/denormals.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

Recipe checked_recipe(Recipe recipe, const Variables& variables, RunLength run) {
  validate(recipe);
  std::vector<std::string> names;
  std::vector<NamedShape> trainable;
  for (const Variable& variable : variables) {
    names.push_back(variable.name);
    if (variable.trainable) {
      trainable.push_back({variable.name, variable.value.shape()});
    }
  }
  Problems problems;
  report_misfits(recipe, trainable, Value(), problems);
  report_unmatched(recipe, names, Value(), problems);
  problems.throw_if_any();
  recipe.fix_lengths(run);
  return recipe;
}

}  // namespace

Optimizer::State::State(Recipe given, const Variables& variables, OptimizerSettings given_settings)
    : settings(std::move(given_settings)),
      recipe(checked_recipe(std::move(given), variables,
                            {settings.total_steps, settings.steps_per_epoch})),
      parameters(variables, recipe),
      rates(recipe) {
  rates.bind(slots);
  if (settings.name.empty()) {
    settings.name = recipe.optimizer.type();
  }
}

std::unique_lock<std::recursive_mutex> Optimizer::State::lock() const {
  return settings.use_locking ? std::unique_lock(mutex_) : std::unique_lock<std::recursive_mutex>();
}

detail::Parameter& Optimizer::State::parameter(const std::string& name) {
  return parameters.all()[parameters.index_of(name)];
}

detail::Parameter& Optimizer::State::trained_parameter(const std::string& name) {
  detail::Parameter& found = parameter(name);
  if (!found.is_trained()) {
    throw InputError(fmt::format("{} is frozen, so it has no slots", quote(name)));
  }
  return found;
}

void Optimizer::State::update(std::span<const Gradient> gradients, Clock when,
                              std::optional<double> given_rate) {
  require_own_values();
  const FlushDenormals flush;
  bring_momentum_to(when);
  parameters.stage(gradients, slots, when, settings.check_finite, pool());
  const auto rate_of = [&](const detail::Parameter& staged) {
    const ResolvedSpec& spec = staged.spec();
    return given_rate ? *given_rate : rates.rate(spec.optimizer.entry, spec.schedule.entry, when);
  };
  parameters.apply(rate_of, when, pool());
}

void Optimizer::State::count_step(GlobalStep* global_step) {
  ++clock.step;
  if (global_step != nullptr) {
    ++*global_step;
  }
}

void Optimizer::State::bring_momentum_to(Clock when) {
  const std::optional<double> momentum = rates.momentum(when);
  if (!momentum) {
    return;
  }
  // A rule at zero momentum keeps no velocity. Under a function it must, whatever this step's value
  // is, or weights saved at one step would not fit an optimizer at another.
  const bool needs_velocity = *momentum > 0 || rates.has_momentum_function();
  for (detail::Parameter& each : parameters.all()) {
    if (each.spec().optimizer.entry) {
      continue;
    }
    if (needs_velocity) {
      each.allow_for_momentum(slots);
    }
    each.set_momentum(*momentum);
  }
}

void Optimizer::State::require_own_values() const {
  if (averages_are_swapped) {
    throw InputError("the variables hold their averages; call swap_averages() again first");
  }
}

void Optimizer::State::make_all_slots() {
  require_own_values();
  bring_momentum_to(clock);
  for (detail::Parameter& each : parameters.all()) {
    each.make_slots(slots);
  }
}

void Optimizer::State::require_momentum() const {
  if (!recipe.optimizer.momentum()) {
    throw InputError(fmt::format("{} has no momentum to set", recipe.optimizer.type()));
  }
}

}  // namespace descent
