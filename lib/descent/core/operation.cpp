#include "descent/core/operation.hpp"

#include <cstring>

namespace descent {

void FillWords::run(ThreadPool&) const {
  // Copies of the members, which the stores could else change for all that the compiler knows.
  const auto [first, count, pattern] = *this;
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(first + i, &pattern, sizeof pattern);
  }
}

void CopyWords::run(ThreadPool&) const { std::memcpy(to, from, size * sizeof *to); }

void StoreWords::run(ThreadPool&) const { std::memcpy(to, this + 1, size * sizeof *to); }

}  // namespace descent
