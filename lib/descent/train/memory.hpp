#pragma once

#include "descent/fit/plan.hpp"
#include "descent/nn/network.hpp"

namespace descent {

/// An estimate in bytes, without the table, from a network that is only described.
double memory_needed(const RunConfig& config, const Network& network, std::size_t training_rows);

/// The part of its GPU's free memory to set aside for one of the plan's networks; 0 on the CPU.
double gpu_share_of(const Plan& plan);

/// Reports a need beyond the memory of the machine or the GPU, at the setting behind the largest
/// tensor.
void check_memory(const Config& config, const Network& network, const NetworkPlan& plan,
                  Problems& problems);

}  // namespace descent
