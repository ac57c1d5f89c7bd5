#include "descent/table/cell_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <system_error>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"

namespace descent {

CellStore::CellStore() : max_bytes_(usable_memory()) {}
CellStore::CellStore(int descriptor) : descriptor_(descriptor), max_bytes_(HUGE_VAL) {}

std::span<float> CellStore::extend(std::size_t count) {
  if (size_ + count > capacity_) {
    reserve(size_ + count + size_ / 8);
  }
#ifdef MADV_POPULATE_WRITE
  // Asking for all the pages at once is quicker than a fault for each. It is only a hint.
  const std::size_t first =
      size_ - size_ % (static_cast<std::size_t>(getpagesize()) / sizeof(float));
  madvise(cells_ + first, (size_ + count - first) * sizeof(float), MADV_POPULATE_WRITE);
#endif
  size_ += count;
  return {cells_ + size_ - count, count};
}

void CellStore::reserve(std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  const bool is_file = descriptor_ >= 0;
  // Without its blocks allocated, a full disk would end the process with SIGBUS.
  if (const int error = is_file ? posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes)) : 0) {
    throw SystemError(fmt::format("data.cache: cannot write {}: {}",
                                  format_bytes(static_cast<double>(bytes)),
                                  std::generic_category().message(error)));
  }
  void* block = MAP_FAILED;
  if (static_cast<double>(bytes) <= max_bytes_) {
    block = cells_ == nullptr
                ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       is_file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, descriptor_, 0)
                : mremap(cells_, capacity_ * sizeof(float), bytes, MREMAP_MAYMOVE);
  }
  if (block == MAP_FAILED) {
    throw InputError(fmt::format(
        "a table of {} is too large, with {} of memory{}", format_bytes(static_cast<double>(bytes)),
        format_bytes(usable_memory()), is_file ? "" : "; set data.cache: true to train from disk"));
  }
  cells_ = static_cast<float*>(block);
  capacity_ = count;
}

void CellStore::clear() {
  if (cells_ != nullptr) {
    munmap(cells_, capacity_ * sizeof(float));
  }
  cells_ = nullptr;
  size_ = 0;
  capacity_ = 0;
}

}  // namespace descent
