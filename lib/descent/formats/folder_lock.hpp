#pragma once

#include <filesystem>

namespace descent {

/// Keeps other processes out of a folder, which it makes if need be. The kernel holds the lock, so
/// it ends with the process, however that ends.
class FolderLock {
 public:
  enum class Busy : std::uint8_t { refuse, wait };

  /// Refusing is an InputError, as is a file in the folder's place.
  explicit FolderLock(const std::filesystem::path& folder, Busy when_busy = Busy::refuse);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

}  // namespace descent
