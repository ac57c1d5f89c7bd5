#pragma once

#include <vector>

#include "descent/core/matrix.hpp"

namespace descent {

struct WeightedRow {
  std::size_t row = 0;
  double weight = 0;
};

/// Chooses at most `count` rows of a matrix, with weights that sum to 1, to stand for all of them.
/// Their weighted mean comes near zero, and they are spread as all rows are. A rare but large row
/// gets a small weight, where a sample would either miss it or count it too much. This is greedy
/// kernel quadrature (Huszár and Duvenaud, 2012).
std::vector<WeightedRow> choose_rows(MatrixView<const double> deviations, std::size_t count);

}  // namespace descent
