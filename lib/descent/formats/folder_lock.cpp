#include "descent/formats/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "descent/core/error.hpp"

namespace descent {

FolderLock::FolderLock(const std::filesystem::path& folder, Busy when_busy) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) {
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    error.assign(descriptor_ < 0 ? errno : 0, std::generic_category());
  }
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) {
    throw InputError(fmt::format("{}: a file is in the way of this folder; choose another --out",
                                 folder.string()));
  }
  if (error) {
    throw SystemError(
        fmt::format("{}: cannot make this folder: {}", folder.string(), error.message()));
  }
  // Some cluster file systems have no locks at all; a run there goes on without one.
  if (flock(descriptor_, when_busy == Busy::wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(
        fmt::format("{}: another run is using this folder; wait for it to end, or choose "
                    "another --out",
                    folder.string()));
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace descent
