#pragma once

#include "descent/nn/network.hpp"
#include "descent/train/plan.hpp"

namespace descent {

/// An estimate in bytes, without the table, from a network that is only described.
double memory_needed(const RunConfig& config, const Network& network, std::size_t training_rows);

/// What a network takes on its GPU: that estimate, and its encoded rows.
double device_memory_needed(const NetworkPlan& plan);

/// Reports a need beyond the memory of the machine or the GPU, at the setting behind the largest
/// tensor.
void check_memory(const Config& config, const Network& network, const NetworkPlan& plan,
                  Problems& problems);

}  // namespace descent
