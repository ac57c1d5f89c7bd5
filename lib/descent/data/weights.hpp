#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "descent/data/encoder.hpp"

namespace descent {

/// Weights whose mean over the rows is 1. `classes` are the encoder's.
WeightEncoding fit_weights(const Table& table, std::span<const std::uint32_t> rows,
                           const std::vector<std::string>& classes, const ClassWeights& wanted);

}  // namespace descent
