#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "descent/core/matrix.hpp"

namespace descent::bench {

void add_limits();
void add_products();
void add_optimizer_steps();

/// Timed by the clock on the wall, since a thread pool's other threads work too.
template <class Measure>
benchmark::internal::Benchmark* add(const std::string& name, Measure measure) {
  return benchmark::RegisterBenchmark(name.c_str(), measure)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

inline benchmark::Counter per_second(std::size_t per_iteration) {
  return {static_cast<double>(per_iteration), benchmark::Counter::kIsIterationInvariantRate};
}

/// Varied numbers between -1 and 1, none of them zero or subnormal.
inline void fill_varied(Matrix matrix) {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t col = 0; col < matrix.cols; ++col) {
      matrix(row, col) = static_cast<float>((row * 131 + col * 71) % 256) / 128 - 0.997F;
    }
  }
}

}  // namespace descent::bench
