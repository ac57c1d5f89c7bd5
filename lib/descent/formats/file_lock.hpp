#pragma once

#include <filesystem>

namespace descent {

/// An `flock` on a regular file, which unlike one on a folder holds across the machines of NFS and
/// Lustre. The kernel ends it with the process, however that ends. The file exists only meanwhile.
class FileLock {
 public:
  enum class Busy : std::uint8_t { give_up, wait };
  /// Some cluster file systems have no locks at all.
  enum class State : std::uint8_t { held, busy, unsupported };

  /// Throws SystemError if the file cannot be made.
  FileLock(std::filesystem::path file, Busy when_busy);
  FileLock(FileLock&& other) noexcept;
  ~FileLock();

  State state() const { return state_; }

 private:
  std::filesystem::path file_;
  int descriptor_ = -1;
  State state_ = State::unsupported;
};

/// Keeps other processes out of a folder, which it makes if need be. Throws InputError if it gives
/// up, or if a file is in the folder's place.
FileLock lock_folder(const std::filesystem::path& folder,
                     FileLock::Busy when_busy = FileLock::Busy::give_up);

}  // namespace descent
