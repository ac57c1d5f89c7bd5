#pragma once

#include <functional>

#include "descent/model/model.hpp"
#include "descent/train/job.hpp"

namespace descent {

/// The device that `train.device` names. If it cannot be had, the reason is reported.
Device open_device(const Config& config, Problems& problems);

/// What opens the GPU of `train.device: cuda`, or throws InputError. A test can replace it with a
/// simulation.
std::function<Device()>& gpu_opener();

/// The same model with its variables on that device. Those that lie elsewhere are copied.
Model to_device(Model model, const Device& device);

/// What a network's bits depend on: its GPU, or else the CPU's instruction set.
std::string kernels_of(const NetworkJob& job);

}  // namespace descent
