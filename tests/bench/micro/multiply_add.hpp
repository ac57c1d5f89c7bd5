#pragma once

#include <cstddef>

namespace descent::bench {

/// Does nothing but multiply and add in registers, on the kernels' instruction set, for about a
/// millisecond. Returns the number of floating-point operations.
std::size_t multiply_add();

}  // namespace descent::bench
