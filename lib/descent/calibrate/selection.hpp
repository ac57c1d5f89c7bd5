#pragma once

#include "descent/calibrate/held_out_predictions.hpp"

namespace descent {

/// The same amounts, scaled to a sum of 1.
std::vector<double> shares_of(std::vector<double> amounts);

/// Each member's weight, by greedy forward selection with replacement (Caruana et al., 2004). It
/// minimizes the log loss, or in a regression the model's loss, with a weak prior for equal
/// weights. The weights sum to 1.
std::vector<double> select_greedily(const HeldOutPredictions& predictions, const Model& model);

}  // namespace descent
