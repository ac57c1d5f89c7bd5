#pragma once

#include "descent/core/device.hpp"

namespace descent {

/// Returns an NVIDIA GPU. `index` counts from 0 among the GPUs that CUDA_VISIBLE_DEVICES makes
/// visible. The same index always gives the same device. Throws InputError, with the reason, if
/// there is no such GPU to use.
Device cuda_device(int index = 0);

}  // namespace descent
