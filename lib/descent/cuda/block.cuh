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
  /// In a grid of elements, this thread's i-th.
  __device__ std::size_t element(unsigned i) const {
    return (std::size_t{index} * Grid::thread_elements + i) * block_threads + threadIdx.x;
  }
};

/// The operations take turns with one piece of shared memory, which the product sets the size of.
inline constexpr unsigned shared_floats = 10240;
__shared__ __align__(16) float shared_memory[shared_floats];

template <class T>
__device__ T* shared() {
  return reinterpret_cast<T*>(shared_memory);
}

}  // namespace descent::cuda
