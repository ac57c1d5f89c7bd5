#include "descent/optim/optimizer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "descent/core/denormals.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/optim/pipeline.hpp"
#include "descent/optim/rates.hpp"

namespace descent {

using detail::Parameter;

namespace {

Recipe checked_recipe(Recipe recipe, const Variables& variables, std::int64_t total_steps) {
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
  recipe.default_length(total_steps);
  return recipe;
}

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

void refuse_spanning(const Parameter& parameter) {
  const auto refuse_if_spanning = [&](const auto& component) {
    if (component.reach() == Reach::tensors) {
      throw InputError(fmt::format(
          "{} spans several tensors, so {} cannot be updated by itself; use apply_gradients",
          component.type(), quote(parameter.variable().name)));
    }
  };
  refuse_if_spanning(parameter.spec().regularizer.value);
  std::ranges::for_each(parameter.spec().constraint.value, refuse_if_spanning);
}

}  // namespace

class Optimizer::State {
 public:
  State(Recipe given, const Variables& variables, OptimizerSettings given_settings)
      : settings(std::move(given_settings)),
        recipe(checked_recipe(std::move(given), variables, settings.total_steps)),
        pipeline(variables, recipe),
        rates(recipe) {
    rates.bind(slots);
    if (settings.name.empty()) {
      settings.name = recipe.optimizer.type();
    }
  }

  /// Recursive, so that a callable rate may ask the optimizer about itself.
  std::unique_lock<std::recursive_mutex> lock() const {
    return settings.use_locking ? std::unique_lock(mutex)
                                : std::unique_lock<std::recursive_mutex>();
  }

  Parameter& parameter(const std::string& name) {
    return pipeline.parameters()[pipeline.index_of(name)];
  }

  Parameter& trained_parameter(const std::string& name) {
    Parameter& found = parameter(name);
    if (!found.is_trained()) {
      throw InputError(fmt::format("{} is frozen, so it has no slots", quote(name)));
    }
    return found;
  }

  void update(std::span<const Gradient> gradients, Clock when, std::optional<double> given_rate) {
    require_own_values();
    const FlushDenormals flush;
    bring_momentum_to(when);
    pipeline.stage(gradients, slots, when, settings.check_finite);
    const auto rate_of = [&](const Parameter& staged) {
      const ResolvedSpec& spec = staged.spec();
      return given_rate ? *given_rate : rates.rate(spec.optimizer.entry, spec.schedule.entry, when);
    };
    pipeline.apply(rate_of, when, settings.team != nullptr ? *settings.team : Team::solo());
  }

  void bring_momentum_to(Clock when) {
    const std::optional<double> momentum = rates.momentum(when);
    for (Parameter& each : pipeline.parameters()) {
      if (momentum && !each.spec().optimizer.entry && each.rule().momentum() != momentum) {
        // Slots are made before the change, and after it if a rule without momentum kept no
        // velocity.
        each.make_slots(slots);
        if (each.rule().momentum() == 0) {
          each.review_slots();
        }
        each.rule().set_momentum(*momentum);
      }
    }
  }

  void require_own_values() const {
    if (averages_are_swapped) {
      throw InputError("the variables hold their averages; call swap_averages() again first");
    }
  }

  void make_all_slots() {
    require_own_values();
    bring_momentum_to(clock);
    for (Parameter& each : pipeline.parameters()) {
      each.make_slots(slots);
    }
  }

  void require_momentum() const {
    if (!recipe.optimizer.momentum()) {
      throw InputError(fmt::format("{} has no momentum to set", recipe.optimizer.type()));
    }
  }

  OptimizerSettings settings;
  Recipe recipe;
  SlotStore slots;
  detail::Pipeline pipeline;
  detail::Rates rates;
  Clock clock;
  std::set<std::string> registered;
  bool averages_are_swapped = false;
  mutable std::recursive_mutex mutex;
};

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
  for (const Parameter& parameter : state_->pipeline.parameters()) {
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
  for (const Parameter& parameter : state_->pipeline.parameters()) {
    if (parameter.has_slots()) {
      trial.parameter(parameter.variable().name).make_slots(state_->slots);
    }
  }
  state_->recipe = std::move(trial.recipe);
  state_->pipeline = std::move(trial.pipeline);
  state_->rates.bind(state_->slots);
  state_->registered.insert(variable);
}

double Optimizer::minimize(Objective& loss, const StepOptions& options) {
  const LossAndGradients computed = compute_gradients(loss, options);
  if (state_->settings.check_finite && !std::isfinite(computed.loss)) {
    throw NonFiniteError(fmt::format("the loss is {}", computed.loss));
  }
  apply_gradients(computed.gradients, options.global_step);
  return computed.loss;
}

LossAndGradients Optimizer::compute_gradients(Objective& loss, const StepOptions& options) const {
  LossAndGradients computed;
  for (const Variable& variable : options.variables ? *options.variables : variables()) {
    const auto lock = state_->lock();
    if (const Parameter& parameter = state_->parameter(variable.name); parameter.is_trained()) {
      const Tensor& value = parameter.variable().value;
      computed.gradients.push_back({variable.name, Tensor::zeros(value.shape(), value.layout())});
    }
  }
  const bool any_wanted = !computed.gradients.empty();
  computed.loss = loss.evaluate(computed.gradients);
  if (computed.gradients.empty()) {
    throw InputError(any_wanted
                         ? "the loss depends on none of the variables that are to be trained"
                         : "there is no variable to train: none is listed, or all are frozen");
  }
  return computed;
}

void Optimizer::apply_gradients(const Gradients& gradients, GlobalStep* global_step) {
  const auto lock = state_->lock();
  state_->update(gradients, state_->clock, std::nullopt);
  ++state_->clock.step;
  if (global_step != nullptr) {
    ++*global_step;
  }
}

void Optimizer::apply_gradient(const Gradient& gradient, std::int64_t step,
                               std::optional<double> rate) {
  const auto lock = state_->lock();
  if (step < 0) {
    throw InputError(fmt::format("steps count from 0, got {}", step));
  }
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
  Parameter& parameter = state_->trained_parameter(variable);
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
  for (const Parameter& parameter : state_->pipeline.parameters()) {
    if (const Tensor* average = parameter.average()) {
      std::ranges::swap_ranges(average->values(), parameter.variable().value.values());
    }
  }
  state_->averages_are_swapped = !state_->averages_are_swapped;
}

}  // namespace descent
