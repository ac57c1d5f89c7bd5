#pragma once

#include <filesystem>

namespace descent {

/// Keeps other processes out of a folder, which it makes if need be. The kernel holds the lock, so
/// it ends with the process, however that ends.
class FolderLock {
 public:
  /// Throws InputError if the folder is in use or is no folder.
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

}  // namespace descent
