#pragma once

#include "descent/core/matrix.hpp"

namespace descent::nn {

/// Fills each row of `knots` for one column of the sample, which has at least one row. The bins
/// hold about equally many numbers, except that a value too frequent for one bin takes only one.
/// A row has at least two different knots; one with too few values repeats its last.
void choose_knots(ConstMatrix sample, Matrix knots);

}  // namespace descent::nn
