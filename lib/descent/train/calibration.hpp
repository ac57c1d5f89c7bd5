#pragma once

#include "descent/train/held_out_predictions.hpp"

namespace descent {

/// The temperature with the lowest log loss (Guo et al., 2017), for the only member.
double fit_temperature(const HeldOutPredictions& predictions, Task task);

}  // namespace descent
