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

/// Calls `use(i, load(i))` for i from `first` to `end`, in steps of `Step`. A thread waits for each
/// load that it needs, so it begins `Together` of them before it uses the first. They have no
/// condition, which would keep them apart: past the end, an earlier one is repeated and ignored.
template <unsigned Together, unsigned Step, class Load, class Use>
__device__ void stream_strided(unsigned first, unsigned end, const Load& load, const Use& use) {
#pragma unroll 1
  for (; first < end; first += Together * Step) {
    decltype(load(first)) values[Together];
#pragma unroll
    for (unsigned i = 0; i < Together; ++i) {
      values[i] = load(first + i * Step < end ? first + i * Step : first);
    }
#pragma unroll
    for (unsigned i = 0; i < Together; ++i) {
      if (first + i * Step < end) {
        use(first + i * Step, values[i]);
      }
    }
  }
}

/// The loops of kernels/lanes.hpp, for the 32 threads that share a row. Each loop ends with them
/// all in step, so one sees what another stored. `Together` changes the speed, and no bit.
template <unsigned Together>
struct WarpLanes {
  std::size_t row;

  template <class T, class ValueOf>
  __device__ void set(std::span<T> to, const ValueOf& value_of) const {
    __syncwarp();
    stream(to.size(), value_of, [&](unsigned col, T value) { to[col] = value; });
    __syncwarp();
  }

  /// Computing each value twice is quicker than reading back what was stored.
  template <class ValueOf, class Finish>
  __device__ float set_by_sum(std::span<float> to, const ValueOf& value_of,
                              const Finish& finish) const {
    const float total = sum(to.size(), value_of);
    set(to, [&](std::size_t col) { return finish(col, value_of(col), total); });
    return total;
  }

  template <class Work>
  __device__ void each(std::size_t count, const Work& work) const {
    __syncwarp();
#pragma unroll 1
    for (unsigned i = lane(); i < static_cast<unsigned>(count); i += warp_threads) {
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
    stream(count, term, [&](unsigned, Sum value) { own += value; });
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
    stream_strided<Together, 1>(first, end, term, [&](unsigned, Sum value) { through += value; });
#pragma unroll
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
      const Sum before = __shfl_up_sync(all_lanes, through, distance);
      through += lane() >= distance ? before : 0;
    }
    const Sum before = __shfl_up_sync(all_lanes, through, 1);
    Sum running = start + (lane() > 0 ? before : 0);
    stream_strided<Together, 1>(first, end, term,
                                [&](unsigned i, Sum value) { use(i, running += value); });
    __syncwarp();
    return start + __shfl_sync(all_lanes, through, warp_threads - 1);
  }

  __device__ static float largest(std::span<const float> numbers) {
    float found = -INFINITY;
    stream(
        numbers.size(), [=](unsigned i) { return numbers[i]; },
        [&](unsigned, float x) { found = fmaxf(found, x); });
#pragma unroll
    for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2) {
      found = fmaxf(found, __shfl_xor_sync(all_lanes, found, distance));
    }
    return found;
  }

 private:
  template <class Load, class Use>
  __device__ static void stream(std::size_t count, const Load& load, const Use& use) {
    stream_strided<Together, warp_threads>(lane(), static_cast<unsigned>(count), load, use);
  }
};

}  // namespace descent::cuda
