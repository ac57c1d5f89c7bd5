#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_set>

#include "descent/core/recording.hpp"

namespace descent {

/// One stream of work on a GPU, as its maker's driver offers it. The first three calls may come
/// from any thread at any time, and the others come one at a time.
class DeviceBackend {
 public:
  virtual ~DeviceBackend() = default;

  virtual std::string name() const = 0;
  virtual double free_memory() const = 0;
  /// Another stream on the same GPU.
  virtual std::unique_ptr<DeviceBackend> fork() const = 0;

  /// Null if the memory has run out.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Work that has been launched may still use it.
  virtual void release(void* memory) noexcept = 0;

  virtual bool can_run(const OperationKind& kind) = 0;
  /// These two need not wait for the GPU, but have read their arguments when they return.
  virtual void launch(const Recording& recording) = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  /// These two wait for all the work before them.
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void wait() = 0;
};

/// What a Device is a handle to. It records operations until it pays to launch them, and it keeps
/// released memory for the next allocation of the same size.
class DeviceQueue {
 public:
  explicit DeviceQueue(std::unique_ptr<DeviceBackend> backend) : backend_(std::move(backend)) {}
  ~DeviceQueue() { release_spare_memory(); }
  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;

  const DeviceBackend& backend() const { return *backend_; }

  void* allocate(std::size_t bytes);
  /// Queued operations may still use the memory. Whoever gets it next is queued after them.
  void release(void* memory, std::size_t bytes);

  /// The `data` is placed right after the operation's struct.
  void push(const OperationKind& kind, Grid grid, std::span<const std::byte> operation,
            std::span<const Access> accesses, std::span<const std::byte> data);
  void upload(void* to, const void* from, std::size_t bytes);
  void download(void* to, const void* from, std::size_t bytes);
  void end_step();
  void wait();

 private:
  void launch();
  void release_spare_memory();

  std::unique_ptr<DeviceBackend> backend_;
  std::mutex mutex_;
  Recording recording_;
  std::size_t bytes_since_wait_ = 0;
  std::unordered_set<const OperationKind*> known_kinds_;
  /// By size. The lowest address goes out first, so that a step's temporaries keep their places.
  std::map<std::size_t, std::set<void*>> spare_memory_;
};

}  // namespace descent
