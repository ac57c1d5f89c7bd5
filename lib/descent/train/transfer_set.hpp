#pragma once

#include "descent/core/random.hpp"
#include "descent/train/dataset.hpp"

namespace descent {

/// The rows that a student trains on, each with the teacher's prediction as its target. They are
/// the training rows of `real`, and perturbed copies of those. No other row of the table has any
/// part in them. The result keeps the encoder of `real`, whose table must outlive it.
Dataset make_transfer_set(const Dataset& real, const Model& teacher, Random random);

}  // namespace descent
