#include "device/simulated_gpu.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string_view>

#include "descent/core/denormals.hpp"
#include "descent/core/device_queue.hpp"
#include "support/checks.hpp"

#ifdef DESCENT_HAS_CUDA
#include "descent/cuda/cuda_device.hpp"
#include "descent/cuda/kernel_image.hpp"
#endif

namespace descent::test {
namespace {

class SimulatedStream final : public DeviceBackend {
 public:
  explicit SimulatedStream(std::shared_ptr<SimulatedMemory> memory) : memory_(std::move(memory)) {
    REQUIRE(arena_ != MAP_FAILED);
  }
  ~SimulatedStream() override { munmap(arena_, arena_bytes); }

  std::string name() const override { return "the simulated GPU"; }
  double free_memory() const override { return static_cast<double>(memory_->free_bytes); }
  std::unique_ptr<DeviceBackend> fork() const override {
    return std::make_unique<SimulatedStream>(memory_);
  }

  void* allocate(std::size_t bytes) override {
    if (std::cmp_greater(bytes, memory_->free_bytes.load()) || used_ + bytes >= arena_bytes) {
      return nullptr;
    }
    memory_->free_bytes -= static_cast<std::int64_t>(bytes);
    void* block = static_cast<char*>(arena_) + used_;
    used_ += (bytes / 256 + 1) * 256;
    sizes_[block] = bytes;
    unlocked([&] { std::memset(block, 0xFF, bytes); });
    return block;
  }
  void release(void* block) noexcept override {
    memory_->free_bytes += static_cast<std::int64_t>(sizes_[block]);
  }

  bool can_run(const OperationKind& kind) override {
#ifdef DESCENT_HAS_CUDA
    const std::string_view image(reinterpret_cast<const char*>(cuda::kernel_image().data()),
                                 cuda::kernel_image().size());
    return cuda::is_built_in(kind) || contains(image, cuda::entry_name(kind) + '\0');
#else
    return !contains(kind.type.name(), "_GLOBAL__N");
#endif
  }

  void launch(const Recording& recording) override {
    unlocked([&] {
      for (Recording::Stage& stage : stages_of(recording)) {
        std::ranges::reverse(stage);
        for (const Recording::Chain& chain : stage) {
          for (const std::size_t place : chain) {
            const Recording::Item& item = recording.items[place];
            item.kind->run_on_cpu(&recording.arguments[item.offset]);
          }
        }
      }
    });
  }
  void upload(void* to, const void* from, std::size_t bytes) override { download(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override {
    unlocked([&] { std::memcpy(to, from, bytes); });
  }
  void wait() override {}

 private:
  static constexpr std::size_t arena_bytes = std::size_t{1} << 31U;

  template <class Work>
  void unlocked(const Work& work) {
    const FlushDenormals flush;
    mprotect(arena_, used_, PROT_READ | PROT_WRITE);
    work();
    mprotect(arena_, used_, PROT_NONE);
  }

  std::shared_ptr<SimulatedMemory> memory_;
  void* arena_ =
      mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  std::size_t used_ = 0;
  std::map<void*, std::size_t> sizes_;
};

std::optional<Device> real_gpu() {
  std::string fault = "this build has no CUDA";
#ifdef DESCENT_HAS_CUDA
  try {
    return cuda_device();
  } catch (const InputError& error) {
    fault = error.what();
  }
#endif
  REQUIRE_MESSAGE(std::getenv("DESCENT_REQUIRE_GPU") == nullptr, fault);
  return std::nullopt;
}

}  // namespace

Device simulated_gpu(std::shared_ptr<SimulatedMemory> memory) {
  return Device(std::make_unique<SimulatedStream>(std::move(memory)));
}

std::vector<Device> test_gpus() {
  std::vector<Device> gpus{simulated_gpu()};
  if (const std::optional<Device> real = real_gpu()) {
    gpus.push_back(*real);
  }
  return gpus;
}

bool has_real_gpu() { return real_gpu().has_value(); }

}  // namespace descent::test
