#pragma once

#include <span>
#include <vector>

#include "descent/core/batch.hpp"

namespace descent::nn {

/// Each column's lowest and highest number.
void fit_ranges(ConstMatrix numbers, Matrix ranges);

/// Ridge regression of the targets on the numbers, with a slope for each quarter of each number.
/// Only the inputs that `has_trend` keep their outer two; the others just take their share of the
/// targets' variation.
void fit_slopes(const Batch& sample, const std::vector<bool>& has_trend, Matrix slopes);

}  // namespace descent::nn
