#pragma once

#include "descent/nn/network.hpp"
#include "descent/train/job.hpp"

namespace descent {

/// An estimate in bytes, without the table, from a network that is only described.
double memory_needed(const RunConfig& config, const Network& network, std::size_t training_rows);

/// What a network takes on its GPU: the job's estimate, and the encoded rows.
double device_memory_needed(const NetworkJob& job);

/// Reports a need beyond the memory of the machine or the GPU, at the setting behind the largest
/// tensor.
void check_memory(const Config& config, const Network& network, const NetworkJob& job,
                  Problems& problems);

}  // namespace descent
