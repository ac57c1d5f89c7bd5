#include "descent/core/device_queue.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

void* DeviceQueue::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (std::set<void*>& spare = spare_memory_[bytes]; !spare.empty()) {
    return spare.extract(spare.begin()).value();
  }
  void* memory = backend_->allocate(bytes);
  if (memory == nullptr) {
    launch();
    release_spare_memory();
    memory = backend_->allocate(bytes);
  }
  if (memory == nullptr) {
    throw SystemError(fmt::format(
        "{} is out of memory: {} more are needed, and {} are free; close other programs that use "
        "it, or train a smaller network, or train on the CPU",
        backend_->name(), format_bytes(static_cast<double>(bytes)),
        format_bytes(backend_->free_memory())));
  }
  return memory;
}

void DeviceQueue::release(void* memory, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  spare_memory_[bytes].insert(memory);
}

void DeviceQueue::release_spare_memory() {
  for (const auto& [bytes, blocks] : spare_memory_) {
    for (void* memory : blocks) {
      backend_->release(memory);
    }
  }
  spare_memory_.clear();
}

void DeviceQueue::push(const OperationKind& kind, Grid grid, std::span<const std::byte> operation,
                       std::span<const Access> accesses, std::span<const std::byte> data) {
  if (grid.blocks == 0) {
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!known_kinds_.contains(&kind)) {
    if (!backend_->can_run(kind)) {
      throw InputError(
          fmt::format("{} has no code for this operation; types of your own run only on the CPU",
                      backend_->name()));
    }
    known_kinds_.insert(&kind);
  }
  // The time that scheduling takes grows with the square of the items.
  if (constexpr std::size_t max_items = 1024; recording_.items.size() >= max_items) {
    launch();
  }
  auto& [items, touched, arguments] = recording_;
  Recording::Item& item = items.emplace_back(Recording::Item{
      &kind, grid, arguments.size(), static_cast<std::uint32_t>(touched.size()), 0});
  for (const Access& access : accesses) {
    if (access.rows > 0 && access.row_bytes > 0) {
      touched.push_back(access);
      ++item.access_count;
    }
  }
  arguments.insert(arguments.end(), operation.begin(), operation.end());
  arguments.insert(arguments.end(), data.begin(), data.end());
  constexpr std::size_t alignment = alignof(std::max_align_t);
  arguments.resize(divide_up(arguments.size(), alignment) * alignment);
}

void DeviceQueue::launch() {
  if (recording_.items.empty()) {
    return;
  }
  bytes_since_wait_ += recording_.arguments.size();
  const auto clear = [this] {
    recording_.items.clear();
    recording_.accesses.clear();
    recording_.arguments.clear();
  };
  try {
    backend_->launch(recording_);
  } catch (...) {
    clear();
    throw;
  }
  clear();
}

void DeviceQueue::upload(void* to, const void* from, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  launch();
  backend_->upload(to, from, bytes);
}

void DeviceQueue::download(void* to, const void* from, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  launch();
  backend_->download(to, from, bytes);
  bytes_since_wait_ = 0;
}

void DeviceQueue::end_step() {
  // The GPU idles for some microseconds between two launches, so small steps share one. But after a
  // wait it has nothing to do, so the launches begin with one step, and then double.
  // CUDA copies up to 64 KiB of arguments without a detour.
  constexpr std::size_t enough_bytes = 56'000;
  const std::lock_guard lock(mutex_);
  if (recording_.arguments.size() >= std::min(bytes_since_wait_, enough_bytes)) {
    launch();
  }
}

void DeviceQueue::wait() {
  const std::lock_guard lock(mutex_);
  launch();
  backend_->wait();
  bytes_since_wait_ = 0;
}

}  // namespace descent
