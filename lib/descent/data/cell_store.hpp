#pragma once

#include <cstddef>
#include <span>

namespace descent {

/// A table's cells in one block that grows without being copied, and so is never in memory twice.
class CellStore {
 public:
  CellStore() = default;
  ~CellStore() { clear(); }
  CellStore(const CellStore&) = delete;
  CellStore& operator=(const CellStore&) = delete;

  const float* data() const { return cells_; }
  std::size_t size() const { return size_; }

  /// Adds cells at the end, for the caller to fill.
  std::span<float> extend(std::size_t count);
  /// Makes room for just this many, which must be at least `size()` and 1.
  void set_capacity(std::size_t count);
  /// Gives the memory back.
  void clear();

 private:
  float* cells_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace descent
