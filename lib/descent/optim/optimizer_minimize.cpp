// The part of Optimizer that evaluates a loss: once in a step, or more often for SAM and L-BFGS.

#include <fmt/format.h>

#include <cmath>

#include "descent/core/denormals.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/total.hpp"
#include "descent/optim/optimizer_state.hpp"
#include "descent/optim/rules/lbfgs.hpp"

namespace descent {

struct SamAscent {
  double scale;
  DESCENT_HOST_DEVICE void operator()(float& w, float g) const {
    w += static_cast<float>(scale * g);
  }
};

namespace {

/// Puts the values back when it ends, unless the changes are kept.
class ValueBackup {
 public:
  ValueBackup(const Optimizer& optimizer, const Gradients& of) {
    for (const Gradient& gradient : of) {
      const Tensor& value = optimizer.variable(gradient.name).value;
      copies_.emplace_back(value, value.clone());
    }
  }
  ValueBackup(const ValueBackup&) = delete;
  ValueBackup& operator=(const ValueBackup&) = delete;
  /// This is for a step that is already failing, so a failure of the GPU has nothing to add.
  ~ValueBackup() {
    try {
      restore();
    } catch (const std::exception&) {
      keep_changes();
    }
  }

  void restore() {
    for (const auto& [value, copy] : std::exchange(copies_, {})) {
      value.assign(copy);
    }
  }
  void keep_changes() { copies_.clear(); }

 private:
  std::vector<std::pair<Tensor, Tensor>> copies_;
};

void require_dense(const Optimizer& optimizer, const Gradients& gradients, std::string_view user) {
  for (const Gradient& gradient : gradients) {
    if (const Shape& shape = optimizer.variable(gradient.name).value.shape();
        gradient.rows || gradient.value.shape() != shape) {
      throw InputError(fmt::format("{} needs a dense gradient of {}, of the shape {}", user,
                                   quote(gradient.name), format_shape(shape)));
    }
  }
}

Gradients gradients_uphill(const Optimizer& optimizer, const Gradients& here, double rho,
                           Objective& loss, const StepOptions& options) {
  require_dense(optimizer, here, "sam");
  kernels::Total total;
  for (const Gradient& gradient : here) {
    total.add_squares(gradient.value);
  }
  const double squares = total.value();
  if (squares == 0 || !std::isfinite(squares)) {
    return here;
  }
  ValueBackup backup(optimizer, here);
  const double scale = rho / std::sqrt(squares);
  for (const Gradient& gradient : here) {
    const Tensor& value = optimizer.variable(gradient.name).value;
    const Tensor direction = Tensor::zeros_like(value);
    direction.assign(gradient.value);
    kernels::Executor(value.device())
        .map(value.size(), SamAscent{scale}, kernels::writes(value), kernels::reads(direction));
  }
  Gradients uphill = optimizer.compute_gradients(loss, options).gradients;
  backup.restore();
  return uphill;
}

}  // namespace

void Optimizer::State::search(const Lbfgs& rule, const LossAndGradients& first,
                              const std::function<LossAndGradients()>& evaluate) {
  require_own_values();
  const FlushDenormals flush;
  // The rule reads each gradient from one place, so later ones are copied there.
  Gradients held;
  for (const Gradient& gradient : first.gradients) {
    held.push_back({gradient.name, parameter(gradient.name).variable().value.clone()});
  }
  const auto take = [&](const LossAndGradients& computed, bool check_finite) {
    if (!std::ranges::equal(held, computed.gradients, {}, &Gradient::name, &Gradient::name)) {
      throw InputError("lbfgs needs a loss that depends on the same variables throughout a step");
    }
    for (std::size_t i = 0; i < held.size(); ++i) {
      held[i].value.assign(computed.gradients[i].value);
    }
    parameters.stage(held, slots, clock, check_finite, pool());
    return computed.loss + parameters.penalty(clock);
  };
  const double loss = take(first, settings.check_finite);
  const auto move = [&](std::span<const Update> tensors) {
    rule.minimize(tensors, loss, [&] { return take(evaluate(), false); });
  };
  parameters.apply_jointly(move, rates.rate(std::nullopt, std::nullopt, clock), clock, pool());
}

double Optimizer::minimize(Objective& loss, const StepOptions& options) {
  LossAndGradients computed = compute_gradients(loss, options);
  if (state_->settings.check_finite && !std::isfinite(computed.loss)) {
    throw NonFiniteError(fmt::format("the loss is {}", computed.loss));
  }
  const auto lock = state_->lock();
  if (const Lbfgs* rule = state_->recipe.optimizer.get_if<Lbfgs>()) {
    require_dense(*this, computed.gradients, Lbfgs::type);
    ValueBackup backup(*this, computed.gradients);
    state_->search(*rule, computed, [&] { return compute_gradients(loss, options); });
    backup.keep_changes();
  } else {
    if (const std::optional<Sam>& sam = state_->recipe.sam) {
      computed.gradients = gradients_uphill(*this, computed.gradients, sam->rho, loss, options);
    }
    state_->update(computed.gradients, state_->clock, std::nullopt);
  }
  state_->count_step(options.global_step);
  return computed.loss;
}

LossAndGradients Optimizer::compute_gradients(Objective& loss, const StepOptions& options) const {
  LossAndGradients computed;
  for (const Variable& variable : options.variables ? *options.variables : variables()) {
    const auto lock = state_->lock();
    if (const detail::Parameter& parameter = state_->parameter(variable.name);
        parameter.is_trained()) {
      const Tensor& value = parameter.variable().value;
      computed.gradients.push_back({variable.name, Tensor::zeros_like(value)});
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

}  // namespace descent
