#pragma once

#include <cuda.h>

#include <string>

// NVIDIA's libraries are opened when a GPU is first asked for. So a program that is linked with
// this one starts as quickly as any other, and also on a machine that has no driver.

/// The function of this name in a library that `open_library` gave, looked up once. cuda.h renames
/// some functions by macros, so the name is expanded before it is quoted.
#define DESCENT_SYMBOL(library, name) DESCENT_EXPANDED_SYMBOL(library, name)
#define DESCENT_EXPANDED_SYMBOL(library, name)                                        \
  ([] {                                                                               \
    static void* const symbol_address = ::descent::cuda::find_symbol(library, #name); \
    return reinterpret_cast<decltype(&(name))>(symbol_address);                       \
  }())
#define DESCENT_DRIVER(name) DESCENT_SYMBOL(::descent::cuda::driver_library(), name)

namespace descent::cuda {

/// Throws InputError, which says that `what` is missing. The library stays open.
void* open_library(const std::string& file, const std::string& what);
void* find_symbol(void* library, const char* name);
void* driver_library();

/// Throws SystemError for a result other than success.
void check(CUresult result);

/// One card with the kernels loaded. It lasts until the process ends.
struct Gpu {
  /// Throws InputError if the card cannot be used.
  explicit Gpu(int index);

  std::string name;
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction run_stage = nullptr;
  /// Whether a kernel may be started while the one before it is still running.
  bool overlaps_launches = false;
};

/// Has this thread's calls go to a card, until the end of the scope.
class UseGpu {
 public:
  explicit UseGpu(const Gpu& gpu) { DESCENT_DRIVER(cuCtxPushCurrent)(gpu.context); }
  ~UseGpu() { DESCENT_DRIVER(cuCtxPopCurrent)(nullptr); }
  UseGpu(const UseGpu&) = delete;
  UseGpu& operator=(const UseGpu&) = delete;
};

}  // namespace descent::cuda
