#pragma once

#include "descent/fit/planner.hpp"

// A short time limit leaves no time to fit text encoders on all texts, or to score every held-out
// row many times. The sizes of their samples follow from the limit and from nominal costs, never
// from a clock. They are written into the config, so that running the saved one gives the same
// weights.
namespace descent {

/// Sets `data.max_text_bytes` and `data.max_validation_rows` in the config and its members, where
/// the user has not and the time limit asks for it.
void choose_sample_sizes(Outline& outline, Log& log);

/// So many held-out rows are scored in a moment, as a run that is interrupted must.
std::size_t rows_scored_in_a_moment(const Plan& plan);

}  // namespace descent
