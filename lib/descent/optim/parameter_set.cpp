#include "descent/optim/parameter_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/total.hpp"

namespace descent::detail {

ParameterSet::ParameterSet(const Variables& variables, const Recipe& recipe)
    : given_(variables.size()), rates_(variables.size()) {
  std::map<std::optional<std::size_t>, Group> by_rule;
  std::map<std::optional<std::size_t>, Group> by_regularizer;
  std::map<std::optional<std::size_t>, Group> by_constraint;
  parameters_.reserve(variables.size());
  targets_.reserve(variables.size());
  for (const Variable& variable : variables) {
    const std::size_t index = parameters_.size();
    if (!index_.emplace(variable.name, index).second) {
      throw InputError(fmt::format("two variables are named {}", quote(variable.name)));
    }
    values_.insert(variable.value.address());
    if (const Device& device = variable.value.device();
        !device.is_cpu() && std::ranges::count(gpus_, device) == 0) {
      gpus_.push_back(device);
    }
    const ResolvedSpec& spec = parameters_.emplace_back(variable, recipe).spec();
    by_rule[spec.optimizer.entry].push_back(index);
    if (!spec.regularizer.value.is_none()) {
      by_regularizer[spec.regularizer.entry].push_back(index);
    }
    if (!spec.constraint.value.empty()) {
      by_constraint[spec.constraint.entry].push_back(index);
    }
  }
  for (auto& [entry, group] : by_rule) {
    ruled_.push_back(std::move(group));
  }
  for (auto& [entry, group] : by_regularizer) {
    regularized_.push_back(std::move(group));
  }
  for (auto& [entry, group] : by_constraint) {
    constrained_.push_back(std::move(group));
  }
}

std::size_t ParameterSet::index_of(const std::string& name) const {
  if (const auto found = index_.find(name); found != index_.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  names.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) {
    names.push_back(parameter.variable().name);
  }
  throw InputError(fmt::format("there is no variable {}; {}", quote(name), suggest(name, names)));
}

void ParameterSet::match(std::span<const Gradient> gradients, bool check_finite, ThreadPool& pool) {
  std::ranges::fill(given_, nullptr);
  std::size_t next = 0;
  for (const Gradient& gradient : gradients) {
    // Gradients usually come in the variables' order, which spares the look-up.
    const bool in_order =
        next < given_.size() && parameters_[next].variable().name == gradient.name;
    const std::size_t index = in_order ? next : index_of(gradient.name);
    next = index + 1;
    if (given_[index] != nullptr) {
      throw InputError(fmt::format("{} has two gradients; add them up", quote(gradient.name)));
    }
    given_[index] = &gradient;
    parameters_[index].check(gradient);
  }
  if (!check_finite) {
    return;
  }
  if (const auto bad = kernels::find_not_finite(gradients, &Gradient::value, pool);
      bad != gradients.end()) {
    throw NonFiniteError(fmt::format("the gradient of {} is not finite", quote(bad->name)));
  }
}

Targets ParameterSet::staged_in(const Group& group) {
  targets_.clear();
  for (const std::size_t index : group) {
    if (parameters_[index].is_staged()) {
      targets_.push_back(parameters_[index].target());
    }
  }
  return targets_;
}

void ParameterSet::stage(std::span<const Gradient> gradients, SlotStore& store, Clock clock,
                         bool check_finite, ThreadPool& pool) {
  match(gradients, check_finite, pool);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    parameters_[i].unstage();
    if (given_[i] != nullptr && parameters_[i].is_trained()) {
      parameters_[i].stage(*given_[i], values_.contains(given_[i]->value.address()), store);
    }
  }
  for (const Group& group : regularized_) {
    parameters_[group.front()].spec().regularizer.value.add_gradient(staged_in(group), clock);
  }
  for (const Group& group : constrained_) {
    for (const Constraint& constraint : parameters_[group.front()].spec().constraint.value) {
      constraint.limit_gradients(staged_in(group), clock);
    }
  }
}

double ParameterSet::penalty(Clock clock) {
  double sum = 0;
  for (const Group& group : regularized_) {
    sum += parameters_[group.front()].spec().regularizer.value.penalty(staged_in(group), clock);
  }
  return sum;
}

std::span<const Update> ParameterSet::updates_of(const Group& group,
                                                 const Parameter::Context& context) {
  updates_.clear();
  for (const std::size_t index : group) {
    if (parameters_[index].is_staged()) {
      updates_.push_back(parameters_[index].before_rule(rates_[index], context));
    }
  }
  return updates_;
}

void ParameterSet::apply_rates(Clock clock, ThreadPool& pool) {
  const Parameter::Context context{clock, pool, scratch_};
  for (const Group& group : ruled_) {
    parameters_[group.front()].spec().optimizer.value.update(updates_of(group, context));
  }
  finish(context);
}

void ParameterSet::apply_jointly(const std::function<void(std::span<const Update>)>& move,
                                 double rate, Clock clock, ThreadPool& pool) {
  const Parameter::Context context{clock, pool, scratch_};
  std::ranges::fill(rates_, rate);
  Group all(parameters_.size());
  std::iota(all.begin(), all.end(), 0);
  move(updates_of(all, context));
  finish(context);
}

void ParameterSet::finish(const Parameter::Context& context) {
  for (Parameter& parameter : parameters_) {
    if (parameter.is_staged()) {
      parameter.after_rule(context);
    }
  }
  for (const Group& group : constrained_) {
    for (const Constraint& constraint : parameters_[group.front()].spec().constraint.value) {
      constraint.limit_values(staged_in(group), context.clock);
    }
  }
  for (Parameter& parameter : parameters_) {
    if (parameter.is_staged()) {
      parameter.finish(context);
    }
  }
  for (const Device& gpu : gpus_) {
    gpu.end_step();
  }
}

}  // namespace descent::detail
