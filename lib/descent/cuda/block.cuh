#pragma once

#include "descent/cuda/lanes.cuh"

namespace descent::cuda {

inline constexpr unsigned block_threads = Grid::block_threads;
inline constexpr unsigned block_warps = Grid::block_warps;

/// A block's place in the grid of its operation.
struct Block {
  unsigned index;
  /// The operation's struct in the GPU's main memory, where its data follows it.
  const std::byte* arguments;

  /// In a grid of rows, that of this thread's warp.
  __device__ std::size_t row() const { return std::size_t{index} * block_warps + warp(); }
};

/// Lets the next kernel start, once all the blocks of this one have said so.
__device__ inline void start_next_stage() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// A kernel starts while the one before it is still running. It must call this before it touches
/// any memory but its arguments. The next kernel may then start likewise.
__device__ inline void await_previous_stage() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  start_next_stage();
}

/// The operations take turns with one piece of shared memory. The product needs the most.
inline constexpr unsigned shared_floats = 9216;
__shared__ __align__(16) float shared_memory[shared_floats];

template <class T>
__device__ T* shared() {
  return reinterpret_cast<T*>(shared_memory);
}

}  // namespace descent::cuda
