#pragma once

#include <cstddef>
#include <memory>

namespace descent {

/// Uninitialised floats that begin on a cache line.
std::shared_ptr<float> allocate_floats(std::size_t count);

/// Asks the system for large pages, which spare scattered reads most of their address look-ups.
/// Call it before the memory is first written.
void prefer_large_pages(void* memory, std::size_t bytes);

}  // namespace descent
