#include "descent/optim/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"

namespace descent::detail {

Rates::Bound Rates::bind_one(const Schedule& schedule, const std::string& key, SlotStore& store) {
  if (schedule.lacks_length()) {
    throw InputError(fmt::format(
        "{}: {} needs to know its length; set `total_steps` on it or in the optimizer's settings",
        key, schedule.type()));
  }
  const std::vector<float> initial = schedule.initial_state();
  if (initial.empty()) {
    return {schedule, Tensor()};
  }
  const std::string name = key + ".state";
  const bool is_new = store.find(name) == nullptr;
  const Tensor state = store.ensure(name, {.name = name, .shape = Shape{initial.size()}}, Tensor());
  if (is_new) {
    std::ranges::copy(initial, state.data());
  }
  return {schedule, state};
}

void Rates::bind(SlotStore& store) {
  schedules_.insert_or_assign(std::nullopt, bind_one(recipe_->schedule, "schedule", store));
  if (recipe_->momentum_schedule) {
    momentum_schedule_ = bind_one(*recipe_->momentum_schedule, "momentum_schedule", store);
  }
  for (std::size_t entry = 0; entry < recipe_->params.size(); ++entry) {
    const ParamSpec& spec = recipe_->params[entry];
    if (spec.schedule) {
      const std::string key = fmt::format("params.{}.schedule", entry);
      schedules_.insert_or_assign(entry, bind_one(*spec.schedule, key, store));
    }
    if (spec.optimizer) {
      entry_rates_[entry] = spec.optimizer->learning_rate();
    }
  }
}

double Rates::rate(std::optional<std::size_t> rule_entry, std::optional<std::size_t> schedule_entry,
                   Clock clock) const {
  const double factor = schedules_.at(schedule_entry).factor(clock);
  if (rule_entry) {
    return checked_rate(entry_rates_.at(*rule_entry) * factor);
  }
  return checked_rate((rate_ ? rate_(clock.step) : recipe_->optimizer.learning_rate()) * factor);
}

std::optional<double> Rates::momentum(Clock clock) const {
  const std::optional<double> own = recipe_->optimizer.momentum();
  if (!own || (!momentum_ && !momentum_schedule_)) {
    return own;
  }
  const double factor = momentum_schedule_ ? momentum_schedule_->factor(clock) : 1;
  return checked_momentum((momentum_ ? momentum_(clock.step) : *own) * factor);
}

void Rates::observe(double loss) const {
  for (const auto& [entry, bound] : schedules_) {
    bound.schedule.observe(loss, bound.state.values());
  }
  if (momentum_schedule_) {
    momentum_schedule_->schedule.observe(loss, momentum_schedule_->state.values());
  }
}

double checked_rate(double rate) {
  if (!std::isfinite(rate) || rate < 0) {
    throw InputError(fmt::format("a learning rate must be finite and at least 0, got {}", rate));
  }
  return rate;
}

double checked_momentum(double momentum) {
  if (std::isnan(momentum) || momentum < 0 || momentum >= 1) {
    throw InputError(fmt::format("a momentum must be at least 0 and below 1, got {}", momentum));
  }
  return momentum;
}

}  // namespace descent::detail
