#include "descent/optim/optimizer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/optim/optimizer_state.hpp"

namespace descent {

namespace {

std::string glob_for_exactly(const std::string& name) {
  std::string glob;
  for (const char letter : name) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) {
      glob += '\\';
    }
    glob += letter;
  }
  return glob;
}

void require_single_evaluation(const Recipe& recipe) {
  if (recipe.reevaluates_loss()) {
    throw InputError(fmt::format("{} evaluates the loss several times in a step; call minimize",
                                 recipe.sam ? "sam" : recipe.optimizer.type()));
  }
}

void refuse_spanning(const detail::Parameter& parameter) {
  const auto refuse_if_spanning = [&](const auto& component) {
    if (component.reach() == Reach::tensors) {
      throw InputError(fmt::format(
          "{} spans several tensors, so {} cannot be updated by itself; use apply_gradients",
          component.type(), quote(parameter.variable().name)));
    }
  };
  refuse_if_spanning(parameter.spec().optimizer.value);
  refuse_if_spanning(parameter.spec().regularizer.value);
  std::ranges::for_each(parameter.spec().constraint.value, refuse_if_spanning);
}

}  // namespace

Optimizer::Optimizer(Recipe recipe, const Variables& variables, OptimizerSettings settings)
    : state_(std::make_unique<State>(std::move(recipe), variables, std::move(settings))) {}

Optimizer::Optimizer(Rule rule, const Variables& variables, OptimizerSettings settings)
    : Optimizer(Recipe{.optimizer = std::move(rule)}, variables, std::move(settings)) {}

Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;
Optimizer::~Optimizer() = default;

const std::string& Optimizer::name() const { return state_->settings.name; }

Variables Optimizer::variables() const {
  const auto lock = state_->lock();
  Variables all;
  for (const detail::Parameter& parameter : state_->parameters.all()) {
    all.push_back(parameter.variable());
  }
  return all;
}

const Variable& Optimizer::variable(const std::string& name) const {
  const auto lock = state_->lock();
  return state_->parameter(name).variable();
}

Recipe Optimizer::recipe() const {
  const auto lock = state_->lock();
  return state_->recipe;
}

void Optimizer::register_spec(const std::string& variable, ParamSpec spec) {
  const auto lock = state_->lock();
  if (state_->registered.contains(variable)) {
    throw InputError(fmt::format("{} already has a registered spec", quote(variable)));
  }
  if (state_->parameter(variable).has_slots()) {
    throw InputError(
        fmt::format("register the spec of {} before its first update", quote(variable)));
  }
  spec.match = glob_for_exactly(variable);
  Recipe extended = state_->recipe;
  extended.params.push_back(std::move(spec));
  // A whole new state shows every fault before anything has changed.
  State trial(std::move(extended), variables(), state_->settings);
  for (const detail::Parameter& parameter : state_->parameters.all()) {
    if (parameter.has_slots()) {
      trial.parameter(parameter.variable().name) = parameter;
    }
  }
  state_->recipe = std::move(trial.recipe);
  state_->parameters = std::move(trial.parameters);
  state_->rates.bind(state_->slots);
  state_->registered.insert(variable);
}

void Optimizer::apply_gradients(const Gradients& gradients, GlobalStep* global_step) {
  const auto lock = state_->lock();
  require_single_evaluation(state_->recipe);
  state_->update(gradients, state_->clock, std::nullopt);
  state_->count_step(global_step);
}

void Optimizer::apply_gradient(const Gradient& gradient, std::int64_t step,
                               std::optional<double> rate) {
  const auto lock = state_->lock();
  if (step < 0) {
    throw InputError(fmt::format("steps count from 0, got {}", step));
  }
  require_single_evaluation(state_->recipe);
  refuse_spanning(state_->parameter(gradient.name));
  state_->update({&gradient, 1}, {step, state_->clock.epoch},
                 rate ? std::optional(detail::checked_rate(*rate)) : std::nullopt);
}

std::int64_t Optimizer::iterations() const {
  const auto lock = state_->lock();
  return state_->clock.step;
}

void Optimizer::set_epoch(std::int64_t epoch) {
  const auto lock = state_->lock();
  state_->clock.epoch = epoch;
}

void Optimizer::observe(double loss) {
  const auto lock = state_->lock();
  state_->rates.observe(loss);
}

double Optimizer::learning_rate() const {
  const auto lock = state_->lock();
  return state_->rates.rate(std::nullopt, std::nullopt, state_->clock);
}

void Optimizer::set_learning_rate(double rate) {
  const auto lock = state_->lock();
  state_->recipe.optimizer.set_learning_rate(detail::checked_rate(rate));
  state_->rates.set_rate_function(nullptr);
}

void Optimizer::set_learning_rate(StepFunction rate) {
  const auto lock = state_->lock();
  state_->rates.set_rate_function(std::move(rate));
}

void Optimizer::set_momentum(double momentum) {
  const auto lock = state_->lock();
  state_->require_momentum();
  state_->recipe.optimizer.set_momentum(detail::checked_momentum(momentum));
  state_->rates.set_momentum_function(nullptr);
}

void Optimizer::set_momentum(StepFunction momentum) {
  const auto lock = state_->lock();
  state_->require_momentum();
  state_->rates.set_momentum_function(std::move(momentum));
}

}  // namespace descent
