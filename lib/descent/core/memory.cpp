#include "descent/core/memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <new>

namespace descent {
namespace {

constexpr std::size_t line_bytes = 64;
constexpr std::size_t page_bytes = 4096;

/// Large blocks all start at the same place in a page, so a loop over several would keep hitting
/// one set of the cache. Each gets its own lead instead.
std::size_t next_lead() {
  static std::atomic<std::size_t> blocks = 0;
  constexpr std::size_t lines_apart = 11;
  return blocks++ * lines_apart * line_bytes % page_bytes;
}

/// They spare a long loop most of its address look-ups.
void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t large_page = 512 * page_bytes;
  if (std::align(large_page, large_page, memory, bytes) != nullptr) {
    // It is only advice, so a refusal changes nothing.
    madvise(memory, bytes / large_page * large_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

std::shared_ptr<float> allocate_floats(std::size_t count) {
  static constexpr std::align_val_t alignment{line_bytes};
  const std::size_t bytes = count * sizeof(float);
  const std::size_t lead = bytes >= 16 * page_bytes ? next_lead() : 0;
  void* memory = ::operator new(lead + bytes, alignment);
  prefer_large_pages(memory, lead + bytes);
  return {static_cast<float*>(memory) + lead / sizeof(float),
          [memory](float*) { ::operator delete(memory, alignment); }};
}

}  // namespace descent
