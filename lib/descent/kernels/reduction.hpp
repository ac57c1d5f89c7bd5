#pragma once

#include <span>

#include "descent/core/matrix.hpp"

namespace descent::kernels {

/// Summed in double, so that no finite floats overflow it.
double sum_of_squares(std::span<const float> numbers);

bool all_finite(std::span<const float> numbers);

/// sums[col] += the column's elements, from the first row to the last.
void add_column_sums(ConstMatrix matrix, float* sums);

}  // namespace descent::kernels
