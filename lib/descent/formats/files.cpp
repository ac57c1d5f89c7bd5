#include "descent/formats/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "descent/core/error.hpp"

namespace descent {
namespace {

std::string errno_text() { return std::generic_category().message(errno); }

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  const std::string reason = errno_text();
  throw SystemError(fmt::format("cannot write {}: {}", path.string(), reason));
}

[[noreturn]] void fail_to_read(const std::filesystem::path& path) {
  const std::string reason = errno_text();
  throw InputError(fmt::format("cannot read {}: {}", path.string(), reason));
}

/// Makes a rename last. A folder that cannot be opened or does not know fsync is no failure.
void sync_folder_of(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    return;
  }
  const int failure = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (failure != 0 && failure != EINVAL && failure != ENOTSUP) {
    errno = failure;
    fail_to_write(path);
  }
}

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, CloseStream> stream(std::fopen(path.c_str(), "rbe"));
  if (!stream) {
    fail_to_read(path);
  }
  std::string content;
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
    content.reserve(size);
  }
  std::array<char, 1U << 16U> block{};
  while (std::feof(stream.get()) == 0) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), stream.get()));
    if (std::ferror(stream.get()) != 0) {
      fail_to_read(path);
    }
  }
  return content;
}

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code missing;
  const auto status = std::filesystem::status(path_, missing);
  if (!std::filesystem::is_other(status)) {
    if (std::filesystem::exists(status) && std::filesystem::is_symlink(path_, missing)) {
      path_ = std::filesystem::weakly_canonical(path_);
    }
    temporary_ = fmt::format("{}.tmp-{}", path_.string(), getpid());
  }
  const std::filesystem::path& written = temporary_.empty() ? path_ : temporary_;
  descriptor_ =
      open(written.c_str(),
           (temporary_.empty() ? O_WRONLY : O_RDWR) | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    fail_to_write(path_);
  }
  if (std::filesystem::is_regular_file(status)) {
    // A private file stays private. Some file systems have no modes, which is no failure.
    fchmod(descriptor_, static_cast<mode_t>(status.permissions() & std::filesystem::perms::all));
  }
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      fail_to_write(path_);
    }
  }
}

void AtomicFile::truncate(std::size_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0 ||
      lseek(descriptor_, 0, SEEK_END) < 0) {
    fail_to_write(path_);
  }
}

void AtomicFile::commit(Sync sync) {
  const bool durable = sync == Sync::yes && !temporary_.empty();
  if ((durable && fsync(descriptor_) != 0) || close(std::exchange(descriptor_, -1)) != 0) {
    fail_to_write(path_);
  }
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail_to_write(path_);
  }
  temporary_.clear();
  if (durable) {
    sync_folder_of(path_);
  }
}

void refuse_to_replace(const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(output, input, absent)) {
      throw InputError(fmt::format(
          "{}: this is an input, and would be replaced; write somewhere else", output.string()));
    }
  }
}

void write_file(const std::filesystem::path& path, std::string_view bytes, Sync sync) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit(sync);
}

}  // namespace descent
