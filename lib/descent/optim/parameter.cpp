#include "descent/optim/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/optim/constraints.hpp"

namespace descent::detail {

Parameter::Parameter(Variable variable, const Recipe& recipe)
    : variable_(std::move(variable)),
      spec_(resolve(recipe, variable_.name)),
      lookahead_(recipe.lookahead),
      averaging_(recipe.averaging),
      rule_slot_specs_(spec_.optimizer.value.slots()) {
  if (spec_.keeps_own_average()) {
    averaging_.reset();
  }
  if (const std::string conflict = find_conflict(recipe, variable_.name); !conflict.empty()) {
    throw InputError(conflict);
  }
}

void Parameter::make_slots(SlotStore& store) {
  if (slots_are_made_ || !is_trained()) {
    return;
  }
  const auto make = [&](const std::vector<SlotSpec>& specs, std::vector<NamedTensor>& slots) {
    for (const SlotSpec& spec : specs) {
      if (std::ranges::find(slots, spec.name, &NamedTensor::name) == slots.end()) {
        slots.push_back(
            {spec.name, store.ensure(variable_.name + '/' + spec.name, spec, variable_.value)});
      }
    }
  };
  make(rule_slot_specs_, rule_slots_);
  if (lookahead_) {
    make(Lookahead::slots(), wrapper_slots_);
  }
  if (averaging_) {
    make(Averaging::slots(), wrapper_slots_);
  }
  slots_are_made_ = true;
}

void Parameter::allow_for_momentum(SlotStore& store) {
  if (std::exchange(allows_for_momentum_, true)) {
    return;
  }
  constexpr double any_above_zero = 0.5;
  Rule with_momentum = spec_.optimizer.value;
  with_momentum.set_momentum(any_above_zero);
  rule_slot_specs_ = with_momentum.slots();
  if (std::exchange(slots_are_made_, false)) {
    make_slots(store);
  }
}

bool Parameter::uses_slot(const std::string& name) const {
  return std::ranges::count(rule_slots_, name, &NamedTensor::name) +
             std::ranges::count(wrapper_slots_, name, &NamedTensor::name) >
         0;
}

void Parameter::check(const Gradient& gradient) const {
  if (gradient.rows) {
    check_sparse(gradient);
  } else if (gradient.value.shape() != variable_.value.shape()) {
    throw InputError(fmt::format("the gradient of {} has the shape {}, but the variable has {}",
                                 quote(variable_.name), format_shape(gradient.value.shape()),
                                 format_shape(variable_.value.shape())));
  }
}

void Parameter::check_sparse(const Gradient& gradient) const {
  SparseRows::check(variable_, gradient);
  const auto refuse = [&](std::string_view type) {
    throw InputError(fmt::format(
        "{} needs the whole of {}, so its gradient cannot be row-sparse; pass a dense one", type,
        quote(variable_.name)));
  };
  if (spec_.optimizer.value.reach() > Reach::row) {
    refuse(spec_.optimizer.value.type());
  }
  if (spec_.regularizer.value.reach() > Reach::row) {
    refuse(spec_.regularizer.value.type());
  }
  // To a constraint a vector is one row, of which a sparse gradient lists only a part.
  const Reach widest = variable_.value.shape().size() == 1 ? Reach::element : Reach::row;
  for (const Constraint& each : spec_.constraint.value) {
    // Rows that are not listed add nothing to a gradient's norm.
    const bool is_exact = each.get_if<constraint::ClipNorm>() != nullptr ||
                          each.get_if<constraint::ClipGlobalNorm>() != nullptr;
    if (each.reach() > widest && !is_exact) {
      refuse(each.type());
    }
  }
  if (lookahead_) {
    refuse("lookahead");
  }
}

bool Parameter::edits_gradient() const {
  return !spec_.regularizer.value.is_none() ||
         std::ranges::any_of(spec_.constraint.value, &Constraint::limits_gradients);
}

void Parameter::stage(const Gradient& gradient, bool may_move, SlotStore& store) {
  make_slots(store);
  sparse_.reset();
  if (gradient.rows) {
    gradient_ = &sparse_.emplace(variable_.value, rule_slots_, gradient).gradient();
  } else if (may_move || edits_gradient() || gradient.value.layout() != variable_.value.layout() ||
             gradient.value.device() != variable_.value.device()) {
    if (own_gradient_.shape() != variable_.value.shape()) {
      own_gradient_ = variable_.value.clone();
    }
    own_gradient_.assign(gradient.value);
    gradient_ = &own_gradient_;
  } else {
    gradient_ = &gradient.value;
  }
}

Target Parameter::target() const {
  return {variable_.name, sparse_ ? sparse_->value() : variable_.value, *gradient_,
          spec_.decay_mult.value};
}

Update Parameter::whole_update(const Context& context) const {
  return {variable_.value, *gradient_,   wrapper_slots_, 0, 0,
          context.clock,   context.pool, context.scratch};
}

Update Parameter::before_rule(double rate, const Context& context) {
  if (lookahead_) {
    Lookahead::before_rule(whole_update(context));
  }
  return {.value = target().value,
          .gradient = *gradient_,
          .slots = sparse_ ? sparse_->slots() : rule_slots_,
          .rate = rate * spec_.lr_mult.value,
          .decay = spec_.optimizer.value.weight_decay() * spec_.decay_mult.value,
          .clock = context.clock,
          .pool = context.pool,
          .scratch_memory = context.scratch};
}

void Parameter::after_rule(const Context& context) {
  if (lookahead_) {
    lookahead_->after_rule(whole_update(context));
  }
}

void Parameter::finish(const Context& context) {
  if (sparse_) {
    sparse_->write_back(variable_.value, rule_slots_);
  }
  if (averaging_) {
    averaging_->record(whole_update(context));
  }
}

}  // namespace descent::detail
