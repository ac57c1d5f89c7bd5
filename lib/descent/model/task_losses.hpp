#pragma once

#include "descent/features/output_encoding.hpp"
#include "descent/nn/loss.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// The types of loss that fit a task, the usual one first.
inline std::vector<std::string> losses_for(Task task) {
  std::vector<std::string> types;
  for (const Loss& loss : Loss::registry().defaults()) {
    if (loss.form().task == task) {
      types.emplace_back(loss.type());
    }
  }
  return types;
}

/// The loss itself, or the task's usual one for `auto`.
inline Loss resolve_loss(const Loss& loss, Task task) {
  return loss.form().task == Task::automatic ? from_value<Loss>(losses_for(task).front()) : loss;
}

inline OutputForm output_form_of(const Loss& loss) {
  return {loss.form().link == Link::log, loss.form().quantiles};
}

}  // namespace descent
