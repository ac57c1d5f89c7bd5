#pragma once

#include "descent/nn/network.hpp"
#include "descent/train/config.hpp"

namespace descent {

/// An estimate in bytes, without the table, from a network that is only described.
double memory_needed(const RunConfig& config, const Network& network, std::size_t training_rows);

/// Reports a need beyond the machine's memory, at the setting behind the largest tensor.
void check_memory(const Config& config, const Network& network, double needed, Problems& problems);

}  // namespace descent
