#include "descent/optim/updater.hpp"

#include "descent/core/error.hpp"

namespace descent {
namespace {

void require_rows(const Share& share) {
  if (share.rows <= 0) {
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

double PlainUpdater::apply(const Gradients& gradients, const Share& share) {
  require_rows(share);
  optimizer().apply_gradients(gradients);
  refresh_replica(optimizer(), share);
  return share.loss;
}

void PlainUpdater::apply_one(const Gradient& gradient, std::int64_t step, const Share& share) {
  require_rows(share);
  optimizer().apply_gradient(gradient, step);
  refresh_replica(optimizer(), share, &gradient.name);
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
