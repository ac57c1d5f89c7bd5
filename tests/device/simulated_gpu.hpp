#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "descent/core/device.hpp"

namespace descent::test {

/// The memory of a simulated GPU, which a test may take away.
struct SimulatedMemory {
  std::atomic<std::int64_t> free_bytes = std::int64_t{1} << 32U;
};

/// A GPU that runs each operation's CPU code, and so gives the CPU's bits. It tests all that
/// surrounds the kernels. Its memory starts as NaN, and faults if anything but an operation touches
/// it. It runs the chains of a stage from last to first, so an access that was not declared shows.
/// In a build with CUDA, it refuses an operation that the real kernels lack.
Device simulated_gpu(std::shared_ptr<SimulatedMemory> memory = std::make_shared<SimulatedMemory>());

/// The simulated GPU, and the machine's own if it has one. With DESCENT_REQUIRE_GPU set, it must.
std::vector<Device> test_gpus();

bool has_real_gpu();

}  // namespace descent::test
