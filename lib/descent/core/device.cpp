#include "descent/core/device.hpp"

#include <cstring>
#include <vector>

#include "descent/core/device_queue.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/memory.hpp"

namespace descent {

Device::Device(std::unique_ptr<DeviceBackend> backend)
    : queue_(std::make_shared<DeviceQueue>(std::move(backend))) {}

std::string Device::name() const { return is_cpu() ? "cpu" : queue_->backend().name(); }

double Device::free_memory() const {
  return is_cpu() ? usable_memory() : queue_->backend().free_memory();
}

Device Device::fork() const { return is_cpu() ? Device() : Device(queue_->backend().fork()); }

void Device::wait() const {
  if (!is_cpu()) {
    queue_->wait();
  }
}

void Device::end_step() const {
  if (!is_cpu()) {
    queue_->end_step();
  }
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) const {
  if (is_cpu()) {
    return allocate_floats(divide_up(bytes, sizeof(float)));
  }
  return {queue_->allocate(bytes),
          [queue = queue_, bytes](void* memory) { queue->release(memory, bytes); }};
}

void Device::fill(void* to, std::size_t bytes, std::uint32_t word) const {
  const FillWords operation{static_cast<std::uint32_t*>(to), bytes / sizeof word, word};
  if (is_cpu()) {
    operation.run(ThreadPool::solo());
  } else {
    push(operation, std::array{access_to(operation.to, operation.size)});
  }
}

void Device::copy(void* to, const Device& source, const void* from, std::size_t bytes) const {
  if (bytes == 0 || (to == from && source == *this)) {
    return;
  }
  if (is_cpu() && source.is_cpu()) {
    std::memmove(to, from, bytes);
  } else if (is_cpu()) {
    source.queue_->download(to, from, bytes);
  } else if (source.is_cpu()) {
    upload(to, from, bytes);
  } else if (source == *this) {
    const CopyWords operation{static_cast<std::uint32_t*>(to),
                              static_cast<const std::uint32_t*>(from),
                              bytes / sizeof(std::uint32_t)};
    push(operation, std::array{access_to(operation.to, operation.size),
                               access_to(operation.from, operation.size)});
  } else {
    std::vector<std::byte> between(bytes);
    source.queue_->download(between.data(), from, bytes);
    upload(to, between.data(), bytes);
  }
}

void Device::upload(void* to, const void* from, std::size_t bytes) const {
  // A little data, such as the numbers of a step's rows, travels with the operations.
  if (constexpr std::size_t max_queued_bytes = 32'768; bytes > max_queued_bytes) {
    queue_->upload(to, from, bytes);
    return;
  }
  const StoreWords operation{static_cast<std::uint32_t*>(to), bytes / sizeof(std::uint32_t)};
  queue_->push(kind_of<StoreWords>(), operation.grid(), std::as_bytes(std::span(&operation, 1)),
               std::array{access_to(operation.to, operation.size)},
               {static_cast<const std::byte*>(from), bytes});
}

void Device::push(const OperationKind& kind, Grid grid, std::span<const std::byte> operation,
                  std::span<const Access> accesses) const {
  queue_->push(kind, grid, operation, accesses, {});
}

}  // namespace descent
