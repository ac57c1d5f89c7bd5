#pragma once

#include "descent/nn/loss.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// The types of loss that fit a task, the usual one first.
inline std::vector<std::string> losses_for(Task task) {
  if (task == Task::regression) {
    return {"squared", "absolute", "huber"};
  }
  return {task == Task::multilabel ? "binary_cross_entropy" : "cross_entropy"};
}

/// The loss itself, or the task's usual one for `auto`.
inline Loss resolve_loss(const Loss& loss, Task task) {
  return loss.type() == "auto" ? from_value<Loss>(losses_for(task).front()) : loss;
}

}  // namespace descent
