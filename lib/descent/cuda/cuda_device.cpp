#include "descent/cuda/cuda_device.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "descent/core/device_queue.hpp"
#include "descent/core/error.hpp"
#include "descent/cuda/kernel_image.hpp"
#include "descent/cuda/program.hpp"

namespace descent {
namespace cuda {
namespace {

CUdeviceptr address_of(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

class Stream final : public DeviceBackend {
 public:
  explicit Stream(const Gpu& gpu) : gpu_(gpu) {
    const UseGpu use(gpu_);
    check(DESCENT_DRIVER(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING));
  }
  ~Stream() override {
    const UseGpu use(gpu_);
    DESCENT_DRIVER(cuStreamSynchronize)(stream_);
    programs_.clear();
    products_.reset();
    arguments_.reset();
    workspace_.reset();
    DESCENT_DRIVER(cuStreamSynchronize)(stream_);
    DESCENT_DRIVER(cuStreamDestroy)(stream_);
  }

  std::string name() const override { return gpu_.name; }
  std::unique_ptr<DeviceBackend> fork() const override { return std::make_unique<Stream>(gpu_); }

  double free_memory() const override {
    const UseGpu use(gpu_);
    std::size_t free = 0;
    std::size_t total = 0;
    check(DESCENT_DRIVER(cuMemGetInfo)(&free, &total));
    return static_cast<double>(free);
  }

  // Memory is taken and freed in the stream's order, since cuMemFree would wait for all streams.
  void* allocate(std::size_t bytes) override {
    const UseGpu use(gpu_);
    CUdeviceptr memory = 0;
    const CUresult result =
        DESCENT_DRIVER(cuMemAllocAsync)(&memory, std::max<std::size_t>(bytes, 1), stream_);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      return nullptr;
    }
    check(result);
    return reinterpret_cast<void*>(memory);
  }

  void release(void* memory) noexcept override {
    const UseGpu use(gpu_);
    DESCENT_DRIVER(cuMemFreeAsync)(address_of(memory), stream_);
  }

  bool can_run(const OperationKind& kind) override {
    const UseGpu use(gpu_);
    return is_built_in(kind) ||
           DESCENT_DRIVER(cuModuleGetGlobal)(&entries_[&kind], nullptr, gpu_.module,
                                             entry_name(kind).c_str()) == CUDA_SUCCESS;
  }

  void launch(const Recording& recording) override {
    const UseGpu use(gpu_);
    make_room_for(recording.arguments.size());
    Program& program = program_for(recording);
    upload(arguments_.get(), recording.arguments.data(), recording.arguments.size());
    program.run(gpu_, stream_, products_ ? &*products_ : nullptr);
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    const UseGpu use(gpu_);
    check(DESCENT_DRIVER(cuMemcpyHtoDAsync)(address_of(to), from, bytes, stream_));
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    // The copy would wait too, but could hold up other threads' copies meanwhile.
    wait();
    const UseGpu use(gpu_);
    check(DESCENT_DRIVER(cuMemcpyDtoHAsync)(to, address_of(from), bytes, stream_));
    wait();
  }

  void wait() override {
    const UseGpu use(gpu_);
    check(DESCENT_DRIVER(cuStreamSynchronize)(stream_));
  }

 private:
  std::shared_ptr<void> own_memory(std::size_t bytes) {
    void* memory = allocate(bytes);
    check(memory != nullptr ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY);
    return {memory, [this](void* own) { release(own); }};
  }

  /// The programs know where the arguments lie, so they go when those move.
  void make_room_for(std::size_t bytes) {
    // The kernel fetches an operation's struct as if it had the largest size.
    if (const std::size_t needed = bytes + max_operation_bytes; needed > argument_bytes_) {
      programs_.clear();
      const std::size_t room = std::max<std::size_t>(2 * needed, 1 << 20);
      arguments_ = own_memory(room);
      argument_bytes_ = room;
    }
  }

  Program& program_for(const Recording& recording) {
    Program::write_key(recording, key_);
    if (const auto known = programs_.find(key_); known != programs_.end()) {
      return known->second;
    }
    if (constexpr std::size_t max_programs = 512; programs_.size() >= max_programs) {
      programs_.clear();
    }
    Program program(recording, address_of(arguments_.get()),
                    [this](const OperationKind& kind) { return entries_[&kind]; });
    if (program.has_large_products() && !products_) {
      workspace_ = own_memory(LargeProducts::workspace_bytes);
      products_.emplace(stream_, workspace_.get());
    }
    return programs_.emplace(key_, std::move(program)).first->second;
  }

  const Gpu& gpu_;
  CUstream stream_ = nullptr;
  std::unordered_map<const OperationKind*, CUdeviceptr> entries_;
  std::shared_ptr<void> arguments_;
  std::size_t argument_bytes_ = 0;
  std::shared_ptr<void> workspace_;
  std::optional<LargeProducts> products_;
  std::string key_;
  std::unordered_map<std::string, Program> programs_;
};

struct OpenGpu {
  explicit OpenGpu(int index) : gpu(index) {}

  Gpu gpu;
  Device device{std::make_unique<Stream>(gpu)};
};

}  // namespace
}  // namespace cuda

Device cuda_device(int index) {
  static std::mutex mutex;
  // Never destroyed, since the driver may have shut down by then.
  static auto* const open = new std::map<int, cuda::OpenGpu>;
  const std::lock_guard lock(mutex);
  return open->try_emplace(index, index).first->second.device;
}

}  // namespace descent
