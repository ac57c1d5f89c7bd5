#include "descent/optim/updater.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/optim/accumulator.hpp"

namespace descent {
namespace {

void require_rows(const Share& share) {
  check_rows(share.rows);
  if (share.rows == 0) {
    throw InputError("no worker had any rows in this step");
  }
}

}  // namespace

void PlainUpdater::set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) {
  if (optimizer_) {
    throw InputError("this updater is already set up");
  }
  optimizer_.emplace(std::move(recipe), variables, std::move(settings));
}

Optimizer& PlainUpdater::optimizer() {
  if (!optimizer_) {
    throw InputError("call set_up on an updater first");
  }
  return *optimizer_;
}

PlainUpdater::Reduced PlainUpdater::reduce(const Gradients& gradients, const Share& share) {
  return {gradients, share};
}

double PlainUpdater::apply(const Gradients& gradients, const Share& share) {
  const Reduced all = reduce(gradients, share);
  require_rows(all.share);
  check_replica(optimizer(), share);
  optimizer().apply_gradients(all.gradients);
  refresh_replica(optimizer(), share);
  return all.share.loss;
}

double PlainUpdater::minimize(Objective& loss, const Share& share) {
  refuse_together([&] { check_replica(optimizer(), share); });
  ObjectiveOf mean_loss([&](Gradients& gradients) {
    refresh_replica(optimizer(), share);
    Gradients own = gradients;
    Share evaluated = share;
    refuse_together([&] { evaluated.loss = share.rows > 0 ? loss.evaluate(own) : 0; });
    const Reduced all = reduce(own, evaluated);
    require_rows(all.share);
    fill_gradients(gradients, all.gradients);
    return all.share.loss;
  });
  try {
    const double before = optimizer().minimize(mean_loss);
    refresh_replica(optimizer(), share);
    return before;
  } catch (...) {
    refresh_replica(optimizer(), share);
    throw;
  }
}

void PlainUpdater::apply_one(const Gradient& gradient, std::int64_t step, const Share& share) {
  require_rows(share);
  check_replica(optimizer(), share);
  optimizer().apply_gradient(gradient, step);
  refresh_replica(optimizer(), share, &gradient.name);
}

void fill_gradients(Gradients& wanted, const Gradients& computed) {
  Gradients filled;
  for (const Gradient& gradient : wanted) {
    if (const auto found = std::ranges::find(computed, gradient.name, &Gradient::name);
        found != computed.end()) {
      filled.push_back({found->name, found->value.clone(), found->rows});
    }
  }
  wanted = std::move(filled);
}

void check_replica(const Optimizer& optimizer, const Share& share) {
  if (share.replica == nullptr) {
    return;
  }
  for (const Variable& copy : *share.replica) {
    const Shape& shape = optimizer.variable(copy.name).value.shape();
    if (copy.value.shape() != shape) {
      throw InputError(fmt::format("the replica of {} has the shape {}, but the variable has {}",
                                   quote(copy.name), format_shape(copy.value.shape()),
                                   format_shape(shape)));
    }
  }
}

void refresh_replica(const Optimizer& optimizer, const Share& share, const std::string* only) {
  if (share.replica == nullptr) {
    return;
  }
  for (const Variable& copy : *share.replica) {
    if (only == nullptr || copy.name == *only) {
      copy.value.assign(optimizer.variable(copy.name).value);
    }
  }
}

}  // namespace descent
