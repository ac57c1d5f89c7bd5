#pragma once

#include <span>
#include <string>

#include "descent/core/operation.hpp"

namespace descent::cuda {

/// The compiled kernels, as nvcc's fat binary.
std::span<const unsigned char> kernel_image();

/// The name of `entry<Operation>` in that image.
std::string entry_name(const OperationKind& kind);

/// Whether an operation needs no entry. Those are the tiled and the large products.
bool is_built_in(const OperationKind& kind);

}  // namespace descent::cuda
