#include "descent/formats/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <optional>
#include <random>
#include <system_error>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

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

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Makes a rename last. A folder that cannot be opened or does not know fsync is no failure.
void sync_folder_of(const std::filesystem::path& path) {
  const int descriptor = open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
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

/// The descriptor that a path such as /dev/stdout or /dev/fd/3 leads to, link by link. Opening it
/// anew would lose its position and its appending.
std::optional<int> descriptor_named(std::filesystem::path path) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (int links = 0; links < 40 && fs::is_symlink(path, error); ++links) {
    if (fs::equivalent(path.parent_path(), "/dev/fd", error)) {
      return std::stoi(path.filename());
    }
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return std::nullopt;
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

AtomicFile::AtomicFile(std::filesystem::path path, Readers readers) : path_(std::move(path)) {
  std::error_code missing;
  const auto status = std::filesystem::status(path_, missing);
  if (const std::optional<int> open_already = descriptor_named(path_)) {
    descriptor_ = fcntl(*open_already, F_DUPFD_CLOEXEC, 0);
  } else if (std::filesystem::is_other(status)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (std::filesystem::exists(status) && std::filesystem::is_symlink(path_, missing)) {
      path_ = std::filesystem::weakly_canonical(path_);
    }
    // Containers that share a folder may well share a process ID too.
    std::random_device random;
    temporary_ = fmt::format("{}.tmp-{:08x}{:08x}", path_.string(), random(), random());
    const bool keeps_mode = std::filesystem::is_regular_file(status) && readers == Readers::usual;
    const mode_t mode = keeps_mode || readers == Readers::owner ? 0600 : 0666;
    // Such a file gets its name through /proc, which a chroot may lack.
    descriptor_ = access("/proc/self/fd", F_OK) == 0
                      ? open(folder_of(path_).c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode)
                      : -1;
    is_nameless_ = descriptor_ >= 0;
    if (!is_nameless_) {
      descriptor_ = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (keeps_mode && descriptor_ >= 0) {
      // Some file systems have no modes, which is no failure.
      fchmod(descriptor_, static_cast<mode_t>(status.permissions() & std::filesystem::perms::all));
    }
  }
  if (descriptor_ < 0) {
    fail_to_write(path_);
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
  const auto give_name = [&] {
    return linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(), AT_FDCWD,
                  temporary_.c_str(), AT_SYMLINK_FOLLOW);
  };
  if ((durable && fsync(descriptor_) != 0) || (is_nameless_ && give_name() != 0) ||
      close(std::exchange(descriptor_, -1)) != 0) {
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
    std::error_code absent;
    const std::filesystem::path written = output == "-" ? "/dev/stdout" : output;
    if (std::filesystem::is_regular_file(written, absent) &&
        std::filesystem::equivalent(written, input == "-" ? "/dev/stdin" : input, absent)) {
      throw InputError(fmt::format(
          "{}: this is an input or belongs to a run, and would be replaced; write somewhere else",
          (output == "-" ? input : output).string()));
    }
  }
}

void refuse_other_extension(const std::filesystem::path& output,
                            const std::vector<std::string>& formats) {
  static const std::vector<std::string> known = split(
      ".csv .tsv .json .jsonl .ndjson .parquet .pq .arrow .feather .xlsx .xls .ods .arff .npy .npz "
      ".pkl .h5 "
      ".orc .avro .db .sqlite .xml .yaml .html .htm .md .pdf .png .jpg .svg .onnx .pt .safetensors "
      ".gz .bz2 .xz .zst .zip .tar .7z",
      ' ');
  const std::string extension = lowercase(output.extension().string());
  if (std::ranges::count(known, extension) > 0 && std::ranges::count(formats, extension) == 0) {
    throw InputError(fmt::format("{}: this command does not write {} files; end the name in {}",
                                 output.string(), extension, join(formats, " or ")));
  }
}

void claim_output(const std::filesystem::path& output, std::string_view opening) {
  std::error_code ignored;
  std::filesystem::create_directories(output.parent_path(), ignored);
  if (output.string().starts_with("/dev/") || !is_regular_file(output, ignored) ||
      is_empty(output, ignored)) {
    return;
  }
  std::string start(opening.size(), '\0');
  std::ifstream(output).read(start.data(), std::ssize(start));
  if (start != opening) {
    throw InputError(fmt::format(
        "{}: this file holds something else, and would be replaced; choose another name",
        output.string()));
  }
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && *base == '/') {
    return std::filesystem::path(base) / "descent";
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') {
    return std::filesystem::path(home) / ".cache" / "descent";
  }
  return std::nullopt;
}

void write_file(const std::filesystem::path& path, std::string_view bytes, Sync sync) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit(sync);
}

}  // namespace descent
