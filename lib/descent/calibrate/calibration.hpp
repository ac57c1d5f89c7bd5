#pragma once

#include "descent/calibrate/held_out_predictions.hpp"

namespace descent {

/// Temperature scaling (Guo et al., 2017) of the one member's probabilities, to the least log loss.
/// Class weights and label smoothing shift the logits too, so with `fits_biases` each class also
/// gets a bias (Alexandari et al., 2020). The class weights then move the decision instead.
HeadParameters calibrate(const HeldOutPredictions& predictions, const Encoder& encoder,
                         bool fits_biases);

}  // namespace descent
