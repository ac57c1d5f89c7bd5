#include "descent/data/cell_store.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <new>

namespace descent {

std::span<float> CellStore::extend(std::size_t count) {
  if (size_ + count > capacity_) {
    set_capacity(std::bit_ceil(size_ + count));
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

void CellStore::set_capacity(std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  void* block =
      cells_ == nullptr
          ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
          : mremap(cells_, capacity_ * sizeof(float), bytes, MREMAP_MAYMOVE);
  if (block == MAP_FAILED) {
    throw std::bad_alloc();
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
