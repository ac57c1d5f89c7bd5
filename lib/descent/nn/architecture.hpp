#pragma once

#include <cstdint>
#include <vector>

#include "descent/core/initializer.hpp"
#include "descent/kernels/activation.hpp"

namespace descent {

/// What a network is made of.
struct Architecture {
  std::vector<std::int64_t> hidden{128, 128};
  kernels::Activation activation = kernels::Activation::relu;
  double dropout = 0;
  Initializer init{};

  void declare(Options& options);
};

}  // namespace descent
