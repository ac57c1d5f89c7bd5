#pragma once

#include "descent/calibrate/held_out_predictions.hpp"

namespace descent {

/// Each member's weight, by greedy forward selection with replacement (Caruana et al., 2004). It
/// minimizes the log loss, or in a regression the model's loss. The weights sum to 1.
std::vector<double> select_greedily(const HeldOutPredictions& predictions, const Model& model);

}  // namespace descent
