#pragma once

/// Marks a function that is compiled for the CPU and also for the GPU. A `constexpr` function
/// needs no mark. Only the build of the GPU's kernels defines DESCENT_COMPILES_KERNELS.
#ifdef DESCENT_COMPILES_KERNELS
#define DESCENT_HOST_DEVICE __host__ __device__
#else
#define DESCENT_HOST_DEVICE
#endif
