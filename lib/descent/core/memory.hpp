#pragma once

#include <cstddef>
#include <memory>

namespace descent {

/// Uninitialised floats that begin on a cache line.
std::shared_ptr<float> allocate_floats(std::size_t count);

}  // namespace descent
