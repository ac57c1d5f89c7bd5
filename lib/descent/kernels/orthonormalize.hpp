#pragma once

#include "descent/core/matrix.hpp"

namespace descent::kernels {

/// Gram-Schmidt, in place. A row that lies in the span of those before it becomes zeros.
void orthonormalize_rows(Matrix rows);

}  // namespace descent::kernels
