#pragma once

#include <cstddef>
#include <type_traits>

#include "descent/core/host_device.hpp"
#include "descent/kernels/instruction_set.hpp"

/// Before a loop: promises that no iteration reads what another writes.
#if defined(DESCENT_COMPILES_KERNELS)
#define DESCENT_INDEPENDENT
#elif defined(__clang__)
#define DESCENT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define DESCENT_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace descent::kernels {
namespace detail {

#if defined(__x86_64__)
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] auto with_avx512(
    Loop loop) {
  return loop();
}
#endif

}  // namespace detail

/// Calls `work(i)` for each i below `count`, under the promise of DESCENT_INDEPENDENT. It is for
/// loops that are often as short as an embedding, where a loop of unknown length would spend most
/// of its time finding out how many vectors fit.
template <class Work>
DESCENT_HOST_DEVICE void for_short_range(std::size_t count, const Work& work) {
  const auto loop = [&](auto length) {
    const std::size_t end = length;
    DESCENT_INDEPENDENT
#pragma GCC unroll 1
    for (std::size_t i = 0; i < end; ++i) {
      work(i);
    }
  };
#ifndef DESCENT_COMPILES_KERNELS
  if (count == 4) {
    return loop(std::integral_constant<std::size_t, 4>());
  }
  if (count == 8) {
    return loop(std::integral_constant<std::size_t, 8>());
  }
#endif
  loop(count);
}

/// Runs a plain loop, compiled once for each vector unit, on the one that Highway chose.
/// Capture by value, so that the compiler can tell the loop's constants from its output.
template <class Loop>
auto vectorised(Loop loop) {
#if defined(__x86_64__)
  switch (vector_unit()) {
    case VectorUnit::avx512:
      return detail::with_avx512(loop);
    case VectorUnit::avx2:
      return detail::with_avx2(loop);
    case VectorUnit::baseline:
      break;
  }
#endif
  return loop();
}

}  // namespace descent::kernels
