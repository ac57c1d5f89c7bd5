#pragma once

#include "descent/fit/scheduler.hpp"

namespace descent {

/// Trains the plan's student on the predictions of the result's model, and makes it the model.
///
/// Each split has a student of its own, whose teacher has not trained on that split's validation
/// rows either. Those students give the validation metrics, the head and the intervals. After folds
/// or a refit, one more student learns from the whole model on all rows, and is the one that is
/// saved.
void distill(const Plan& plan, Scheduler& scheduler, std::size_t threads, FitResult& result,
             Log& log);

}  // namespace descent
