#pragma once

#include <cstddef>

#include "descent/core/thread_pool.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::kernels {

/// Every pass over an array cuts it into blocks of this size, so that a thread finds its blocks in
/// its own cache.
inline constexpr std::size_t element_block = 8192;

/// Calls `element(arrays[i]...)` for each i below `size`, vectorised and shared among the thread
/// pool. The arrays must not overlap.
template <class Element, class... Numbers>
void for_each_element(ThreadPool& pool, std::size_t size, Element element, Numbers*... arrays) {
  pool.run_blocks(size, element_block, [&](std::size_t first, std::size_t count) {
    vectorised([=] {
      DESCENT_INDEPENDENT
      for (std::size_t i = first; i < first + count; ++i) {
        element(arrays[i]...);
      }
    });
  });
}

}  // namespace descent::kernels
