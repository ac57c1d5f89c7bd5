#pragma once

#include <algorithm>
#include <span>

#include "descent/core/operation.hpp"

namespace descent::cuda {

inline constexpr unsigned all_lanes = 0xFFFFFFFFU;
inline constexpr unsigned warp_threads = Grid::warp_threads;

__device__ inline unsigned lane() { return threadIdx.x % warp_threads; }
__device__ inline unsigned warp() { return threadIdx.x / warp_threads; }

/// Every lane gets the same bits, since each step adds the same two numbers in both its lanes.
template <class Sum>
__device__ Sum sum_over_warp(Sum sum) {
#pragma unroll
  for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(all_lanes, sum, distance);
  }
  return sum;
}

/// The loops of kernels/lanes.hpp, for the 32 threads that share a row. Each loop ends with them
/// all in step, so one sees what another stored.
struct WarpLanes {
  std::size_t row;

  template <class T, class ValueOf>
  __device__ void set(std::span<T> to, const ValueOf& value_of) const {
    // All the loads of several elements come before the first store, and so overlap.
    constexpr unsigned together = 4;
    const auto size = static_cast<unsigned>(to.size());
    unsigned first = 0;
    __syncwarp();
    for (; first + warp_threads < size; first += together * warp_threads) {
      T values[together];
#pragma unroll
      for (unsigned i = 0; i < together; ++i) {
        values[i] = value_of(min(first + i * warp_threads + lane(), size - 1));
      }
      __syncwarp();
#pragma unroll
      for (unsigned i = 0; i < together; ++i) {
        if (const unsigned col = first + i * warp_threads + lane(); col < size) {
          to[col] = values[i];
        }
      }
    }
    if (const unsigned col = first + lane(); col < size) {
      to[col] = value_of(col);
    }
    __syncwarp();
  }

  template <class Work>
  __device__ void each(std::size_t count, const Work& work) const {
    __syncwarp();
    for (unsigned i = lane(); i < count; i += warp_threads) {
      work(i);
    }
    __syncwarp();
  }

  template <class Term>
  __device__ float sum(std::size_t count, const Term& term) const {
    return accumulate(0.0F, count, term);
  }

  template <class Sum, class Term>
  __device__ Sum accumulate(Sum start, std::size_t count, const Term& term) const {
    Sum own = 0;
#pragma unroll 4
    for (unsigned i = lane(); i < static_cast<unsigned>(count); i += warp_threads) {
      own += term(i);
    }
    __syncwarp();
    return start + sum_over_warp(own);
  }

  template <class Sum, class Term, class Use>
  __device__ Sum scan(Sum start, std::size_t count, const Term& term, const Use& use) const {
    // Each lane takes neighbours, so that the lanes' totals need be passed on only once.
    const unsigned length = divide_up(count, warp_threads);
    const unsigned first = min(lane() * length, static_cast<unsigned>(count));
    const unsigned end = min(first + length, static_cast<unsigned>(count));
    Sum through = 0;
#pragma unroll 4
    for (unsigned i = first; i < end; ++i) {
      through += term(i);
    }
#pragma unroll
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
      const Sum before = __shfl_up_sync(all_lanes, through, distance);
      through += lane() >= distance ? before : 0;
    }
    const Sum before = __shfl_up_sync(all_lanes, through, 1);
    Sum running = start + (lane() > 0 ? before : 0);
    for (unsigned i = first; i < end; ++i) {
      running += term(i);
      use(i, running);
    }
    __syncwarp();
    return start + __shfl_sync(all_lanes, through, warp_threads - 1);
  }

  __device__ static float largest(std::span<const float> numbers) {
    float found = numbers[0];
    for (unsigned i = lane(); i < numbers.size(); i += warp_threads) {
      found = fmaxf(found, numbers[i]);
    }
#pragma unroll
    for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2) {
      found = fmaxf(found, __shfl_xor_sync(all_lanes, found, distance));
    }
    return found;
  }
};

}  // namespace descent::cuda
