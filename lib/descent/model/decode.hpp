#pragma once

#include <span>

#include "descent/features/encoder.hpp"

namespace descent {

/// From a network's outputs for one row: each class's or label's probability, or each target's
/// value in its own units.
void decode_outputs(const Encoder& encoder, std::span<const float> outputs,
                    std::span<double> decoded);

/// The reverse, up to a constant that all logits of a row share.
void encode_outputs(const Encoder& encoder, std::span<const double> decoded,
                    std::span<float> outputs);

/// The first of the most probable classes.
std::size_t likeliest(std::span<const double> probabilities);

/// A multi-label model predicts the labels that are more probable than this.
inline constexpr double label_threshold = 0.5;

inline bool is_predicted(double probability) { return probability > label_threshold; }

}  // namespace descent
