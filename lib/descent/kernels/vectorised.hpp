#pragma once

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
