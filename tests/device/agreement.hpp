#pragma once

#include <cmath>

#include "descent/core/initializer.hpp"
#include "device/simulated_gpu.hpp"
#include "support/checks.hpp"

namespace descent::test {

inline Tensor normal_tensor(const Shape& shape, std::int64_t seed,
                            Layout layout = Layout::row_major) {
  Tensor tensor = Tensor::zeros(shape, layout);
  Initializer(init::Normal{.stddev = 1}).fill(tensor, Random(seed, "test"));
  return tensor;
}

/// A simulated GPU must give the CPU's bits. A real one rounds otherwise, and must come within
/// 1e-4, or within that share of the largest element if that is above 1.
inline void check_agrees(const Tensor& actual, const Tensor& on_cpu, const Device& gpu) {
  const Tensor copy = Tensor::zeros_like(on_cpu);
  copy.assign(actual);
  double largest = 1;
  double error = 0;
  for (std::size_t i = 0; i < copy.size(); ++i) {
    largest = std::max<double>(largest, std::abs(on_cpu[i]));
    const double own = std::abs(copy[i] - on_cpu[i]);
    error = std::isnan(own) ? HUGE_VAL : std::max(error, own);
  }
  INFO("on ", gpu.name());
  CHECK(error <= (gpu.name().starts_with("cuda") ? 1e-4 * largest : 0));
}

}  // namespace descent::test
