#pragma once

#include "descent/features/output_encoding.hpp"
#include "descent/nn/loss.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// The types of loss that fit a task, the usual one first.
inline std::vector<std::string> losses_for(Task task) {
  if (task == Task::regression) {
    return {"squared", "absolute", "huber", "poisson", "tweedie", "quantile"};
  }
  return {task == Task::multilabel ? "binary_cross_entropy" : "cross_entropy"};
}

/// The loss itself, or the task's usual one for `auto`.
inline Loss resolve_loss(const Loss& loss, Task task) {
  return loss.type() == "auto" ? from_value<Loss>(losses_for(task).front()) : loss;
}

/// 0 unless the loss is a deviance of amounts.
inline double tweedie_power_of(const Loss& loss) {
  if (loss.type() == "tweedie") {
    return to_value(loss).at("power").number();
  }
  return loss.type() == "poisson" ? 1 : 0;
}

inline OutputForm output_form_of(const Loss& loss) {
  return {tweedie_power_of(loss) > 0,
          loss.type() == "quantile"
              ? from_value<std::vector<double>>(to_value(loss).at("quantiles"))
              : std::vector<double>()};
}

}  // namespace descent
