#include "descent/train/devices.hpp"

#include "descent/core/error.hpp"
#include "descent/kernels/instruction_set.hpp"

#ifdef DESCENT_HAS_CUDA
#include "descent/cuda/cuda_device.hpp"
#endif

namespace descent {

std::function<Device()>& gpu_opener() {
  static std::function<Device()> open = []() -> Device {
#ifdef DESCENT_HAS_CUDA
    return cuda_device();
#else
    throw InputError(
        "this build has no CUDA support, since nvcc was not found or was switched off when it was "
        "made");
#endif
  };
  return open;
}

Device open_device(const Config& config, Problems& problems) {
  try {
    return config.run.train.device == DeviceKind::cuda ? gpu_opener()() : Device();
  } catch (const InputError& error) {
    config.report(problems, "train.device",
                  error.what() + std::string("; to train on the CPU, set this to cpu"));
    return {};
  }
}

Model to_device(Model model, const Device& device) {
  for (Model::Network& member : model.networks) {
    member.variables = to_device(std::move(member.variables), device);
  }
  return model;
}

std::string kernels_of(const NetworkJob& job) {
  if (!job.device.is_cpu()) {
    return job.device.name();
  }
  const bool uses_bf16 = job.config.train.precision == Precision::bf16 && kernels::has_fast_bf16();
  return kernels::instruction_set() + (uses_bf16 ? " with bf16" : "");
}

}  // namespace descent
