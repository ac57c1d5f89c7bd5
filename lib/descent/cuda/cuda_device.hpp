#pragma once

#include "descent/core/device.hpp"

namespace descent {

/// An NVIDIA GPU, counted from 0 among those that CUDA_VISIBLE_DEVICES leaves. The same index
/// always gives the same device. Throws InputError, with the reason, if there is no such GPU to
/// use.
Device cuda_device(int index = 0);

}  // namespace descent
