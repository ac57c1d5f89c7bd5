#include "descent/cuda/gpu.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "descent/core/error.hpp"
#include "descent/cuda/kernel_image.hpp"

namespace descent::cuda {
namespace {

std::string describe(CUresult result) {
  const char* text = "an unknown error";
  DESCENT_DRIVER(cuGetErrorString)(result, &text);
  return text != nullptr ? text : fmt::format("error {}", static_cast<int>(result));
}

/// A failure while a card is being opened means that it is not to be had.
void require(CUresult result, std::string_view failure) {
  if (result != CUDA_SUCCESS) {
    throw InputError(fmt::format("{} ({})", failure, describe(result)));
  }
}

void require_driver() {
  require(DESCENT_DRIVER(cuInit)(0), "no NVIDIA GPU can be used");
  int version = 0;
  check(DESCENT_DRIVER(cuDriverGetVersion)(&version));
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw InputError(fmt::format("NVIDIA's driver is for CUDA {}, and this build needs one for {}",
                                 version / 1000, CUDA_VERSION / 1000));
  }
}

CUcontext open_context(CUdevice device, const std::string& name) {
  // Each network has a thread that waits for the GPU, and there may be more of them than cores.
  unsigned flags = 0;
  int is_active = 0;
  check(DESCENT_DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &is_active));
  if (is_active == 0) {
    check(DESCENT_DRIVER(cuDevicePrimaryCtxSetFlags)(device, CU_CTX_SCHED_YIELD));
  }
  CUcontext context = nullptr;
  require(DESCENT_DRIVER(cuDevicePrimaryCtxRetain)(&context, device), name + " cannot be used");
  return context;
}

}  // namespace

void* open_library(const std::string& file, const std::string& what) {
  void* library = dlopen(file.c_str(), RTLD_NOW);
  if (library == nullptr) {
    throw InputError(fmt::format("{} is not installed ({})", what, dlerror()));
  }
  return library;
}

void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) {
    throw InputError(fmt::format("NVIDIA's libraries are too old to have {}", name));
  }
  return symbol;
}

void* driver_library() {
  static void* const library = open_library("libcuda.so.1", "NVIDIA's driver");
  return library;
}

void check(CUresult result) {
  if (result != CUDA_SUCCESS) {
    throw SystemError("the GPU failed: " + describe(result));
  }
}

Gpu::Gpu(int index) {
  require_driver();
  CUdevice device = 0;
  require(DESCENT_DRIVER(cuDeviceGet)(&device, index), fmt::format("there is no GPU {}", index));
  std::array<char, 256> model{};
  check(DESCENT_DRIVER(cuDeviceGetName)(model.data(), model.size() - 1, device));
  name = fmt::format("cuda:{} ({})", index, model.data());
  context = open_context(device, name);

  const UseGpu use(*this);
  require(DESCENT_DRIVER(cuModuleLoadData)(&module, kernel_image().data()),
          name + " cannot run this build's kernels");
  require(DESCENT_DRIVER(cuModuleGetFunction)(&run_stage, module, "run_stage"),
          name + " cannot run this build's kernels");
  int compiled_for = 0;
  check(
      DESCENT_DRIVER(cuFuncGetAttribute)(&compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, run_stage));
  overlaps_launches = compiled_for >= 90;
}

}  // namespace descent::cuda
