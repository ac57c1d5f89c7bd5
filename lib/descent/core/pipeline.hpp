#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace descent {

/// A step in the work on a chunk. `lane` tells which thread's chunk is meant.
struct Stage {
  enum class Order : std::uint8_t {
    /// Chunks pass one at a time, in the order in which they were fetched.
    in_turn,
    at_once
  };

  Order order;
  std::function<void(std::size_t lane)> work;
};

/// Each of `lanes` threads fetches a chunk, takes it through all stages while it is in that core's
/// cache, and starts over, until `fetch` returns false. One thread fetches at a time. What is
/// thrown is the earliest chunk's exception, as with one lane; no later chunk passes a stage
/// `in_turn` that the failed one did not pass.
void run_pipeline(std::size_t lanes, const std::function<bool(std::size_t lane)>& fetch,
                  const std::vector<Stage>& stages);

}  // namespace descent
