#include "descent/train/stepper.hpp"

#include "descent/core/machine.hpp"

namespace descent {

Stepper::Stepper(const Plan& plan, const Variables& variables)
    : replica_(plan, variables,
               std::min<std::size_t>(plan.config.train.batch_size, plan.rows_per_step()),
               plan.config.train.threads.count.value_or(usable_cores())),
      optimizer_(plan.config.recipe, variables,
                 {.total_steps = plan.total_steps(), .team = &replica_.team()}) {}

double Stepper::step(std::span<const std::uint32_t> rows) {
  const double loss = replica_.compute(rows, optimizer_.iterations());
  optimizer_.apply_gradients(replica_.gradients());
  return loss;
}

}  // namespace descent
