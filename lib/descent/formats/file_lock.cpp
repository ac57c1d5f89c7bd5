#include "descent/formats/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "descent/core/error.hpp"

namespace descent {
namespace {

bool is_named(int descriptor, const std::filesystem::path& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(file.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

FileLock::FileLock(std::filesystem::path file, Busy when_busy) : file_(std::move(file)) {
  for (;; close(descriptor_)) {
    descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) {
      const std::string reason = std::generic_category().message(errno);
      throw SystemError(
          fmt::format("cannot write in {}: {}", file_.parent_path().string(), reason));
    }
    const int failure =
        flock(descriptor_, when_busy == Busy::wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (failure != 0 && failure != EINTR) {
      state_ = failure == EWOULDBLOCK ? State::busy : State::unsupported;
      return;
    }
    // The last holder removes the file, and a lock on a removed file keeps nobody out.
    if (failure == 0 && is_named(descriptor_, file_)) {
      state_ = State::held;
      return;
    }
  }
}

FileLock::FileLock(FileLock&& other) noexcept
    : file_(std::move(other.file_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      state_(std::exchange(other.state_, State::busy)) {}

FileLock::~FileLock() {
  if (state_ != State::busy) {
    unlink(file_.c_str());
  }
  close(descriptor_);
}

FileLock lock_folder(const std::filesystem::path& folder, FileLock::Busy when_busy) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) {
    throw InputError(fmt::format("{}: a file is in the way of this folder; choose another --out",
                                 folder.string()));
  }
  if (error) {
    throw SystemError(
        fmt::format("{}: cannot make this folder: {}", folder.string(), error.message()));
  }
  FileLock lock(folder / ".lock", when_busy);
  if (lock.state() == FileLock::State::busy) {
    throw InputError(
        fmt::format("{}: another run is using this folder; wait for it to end, or choose "
                    "another --out",
                    folder.string()));
  }
  return lock;
}

}  // namespace descent
