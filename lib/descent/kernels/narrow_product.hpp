#pragma once

#include "descent/kernels/product.hpp"

namespace descent::kernels::detail {

/// Whether the result has so few columns that a tile would leave most lanes idle, and both factors
/// have their terms side by side.
bool is_narrow(const Product& product);

/// Each element of the result as one dot product, with the terms across the lanes.
void multiply_narrow(const Product& product, ThreadPool& pool);

}  // namespace descent::kernels::detail
