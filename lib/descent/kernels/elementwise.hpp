#pragma once

#include <cstddef>

#include "descent/core/team.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::kernels {

/// Calls `element(arrays[i]...)` for each i below `size`, vectorised and shared among the team.
/// The arrays must not overlap.
template <class Element, class... Numbers>
void for_each_element(Team& team, std::size_t size, Element element, Numbers*... arrays) {
  constexpr std::size_t block = 8192;
  team.run_blocks(size, block, [&](std::size_t first, std::size_t count) {
    vectorised([=] {
      DESCENT_INDEPENDENT
      for (std::size_t i = first; i < first + count; ++i) {
        element(arrays[i]...);
      }
    });
  });
}

}  // namespace descent::kernels
