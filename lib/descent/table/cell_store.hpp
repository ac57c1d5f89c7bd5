#pragma once

#include <cstddef>
#include <span>

namespace descent {

/// A table's cells in one block that grows without being copied, and so is never in memory twice.
class CellStore {
 public:
  /// In memory, within what the process may use.
  CellStore();
  /// In the start of a file that is open for reading and writing, and that must outlive it.
  explicit CellStore(int descriptor);
  ~CellStore() { clear(); }
  CellStore(const CellStore&) = delete;
  CellStore& operator=(const CellStore&) = delete;

  std::span<float> cells() const { return {cells_, size_}; }
  /// Adds cells at the end, for the caller to fill. Throws as `reserve` does.
  std::span<float> extend(std::size_t count);
  /// Makes room for just this many, which must be at least those that it has, and 1. Throws
  /// InputError if the memory is too small, and SystemError if the disk is.
  void reserve(std::size_t count);
  /// Gives the memory back.
  void clear();

 private:
  int descriptor_ = -1;
  double max_bytes_;
  float* cells_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace descent
