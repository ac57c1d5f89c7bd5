#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "descent/core/operation.hpp"

namespace descent {

class DeviceBackend;
class DeviceQueue;

/// Where numbers are stored and computed: the CPU by default, or a GPU. A copy of a Device refers
/// to the same device.
///
/// Work for a GPU is queued, and takes effect in the order of the queue. A copy to the CPU waits
/// for the queued work. Any thread may use a device.
class Device {
 public:
  Device() = default;
  explicit Device(std::unique_ptr<DeviceBackend> backend);

  bool is_cpu() const { return queue_ == nullptr; }
  /// "cpu", or for example "cuda:0 (NVIDIA H100 80GB HBM3)".
  std::string name() const;
  /// The bytes that can still be allocated.
  double free_memory() const;
  bool operator==(const Device&) const = default;

  /// Returns the same GPU with a new queue, whose work runs concurrently with this one's. The
  /// result counts as another device, so tensors move between the two by copying.
  Device fork() const;
  /// Returns once all the queued work is done.
  void wait() const;
  /// Says that a training step ends here. The queue is sent to the GPU in whole steps.
  void end_step() const;

  /// Allocates uninitialized memory that is aligned for any SIMD vector. Throws SystemError if a
  /// GPU's memory runs out.
  std::shared_ptr<void> allocate(std::size_t bytes) const;

  // Here `bytes` is a multiple of four.

  void fill(void* to, std::size_t bytes, std::uint32_t word) const;
  /// `to` is an address on this device, and `from` is an address on `source`.
  void copy(void* to, const Device& source, const void* from, std::size_t bytes) const;

  /// Queues an operation on a GPU. Throws InputError if the GPU has no code for it.
  template <class Operation, std::size_t Count>
  void push(const Operation& operation, const std::array<Access, Count>& accesses) const {
    push(kind_of<Operation>(), operation.grid(), std::as_bytes(std::span(&operation, 1)), accesses);
  }

 private:
  void push(const OperationKind& kind, Grid grid, std::span<const std::byte> operation,
            std::span<const Access> accesses) const;
  void upload(void* to, const void* from, std::size_t bytes) const;

  std::shared_ptr<DeviceQueue> queue_;
};

/// Elements of four or eight bytes on a device. They start as zeros.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  DeviceArray(std::size_t size, Device device)
      : device_(std::move(device)), memory_(device_.allocate(size * sizeof(T))), size_(size) {
    device_.fill(data(), size * sizeof(T), 0);
  }
  DeviceArray(DeviceArray&&) noexcept = default;
  DeviceArray& operator=(DeviceArray&&) noexcept = default;

  std::size_t size() const { return size_; }
  /// An address on the device.
  T* data() const { return static_cast<T*>(memory_.get()); }
  MatrixView<T> matrix(std::size_t rows, std::size_t cols) const {
    return {data(), rows, cols, cols};
  }

  /// `write` copies from the CPU into the array's first elements, and `read` copies those to the
  /// CPU.
  void write(std::span<const T> from) const {
    device_.copy(data(), Device(), from.data(), from.size_bytes());
  }
  void read(std::span<T> to) const { Device().copy(to.data(), device_, data(), to.size_bytes()); }

 private:
  Device device_;
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace descent
