#include "descent/kernels/orthonormalize.hpp"

#include <cmath>

#include "descent/kernels/reduction.hpp"

namespace descent::kernels {

void orthonormalize_rows(Matrix rows) {
  vectorised([=] {
    const auto dot = [&](const float* a, const float* b) {
      return sum_in_lanes<float>(rows.cols, [=](std::size_t i) { return a[i] * b[i]; });
    };
    for (std::size_t row = 0; row < rows.rows; ++row) {
      float* own = &rows(row, 0);
      const float before = dot(own, own);
      // The second pass removes what rounding left of the first.
      for (std::size_t turn = 0; turn < 2 * row; ++turn) {
        const float* earlier = &rows(turn % row, 0);
        const float overlap = dot(own, earlier);
        DESCENT_INDEPENDENT
        for (std::size_t i = 0; i < rows.cols; ++i) {
          own[i] -= overlap * earlier[i];
        }
      }
      const float after = dot(own, own);
      const float factor = after > 1e-12F * before ? 1 / std::sqrt(after) : 0;
      std::transform(own, own + rows.cols, own, [=](float x) { return factor * x; });
    }
  });
}

}  // namespace descent::kernels
