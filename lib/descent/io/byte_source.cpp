#include "descent/io/byte_source.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "descent/core/error.hpp"

namespace descent {
namespace {

std::string last_failure() { return std::generic_category().message(errno); }

/// Null stays null.
std::shared_ptr<std::FILE> own(std::FILE* file) {
  return file == nullptr ? nullptr : std::shared_ptr<std::FILE>(file, [](std::FILE* open) {
    if (open != stdin) {
      std::fclose(open);
    }
  });
}

class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(const std::filesystem::path& path)
      : name_(path.string()), file_(own(path == "-" ? stdin : std::fopen(path.c_str(), "rb"))) {
    if (!file_) {
      throw InputError(fmt::format("{}: cannot be read: {}", name_, last_failure()));
    }
    if (std::error_code error; path != "-" && std::filesystem::is_directory(path, error)) {
      throw InputError(fmt::format("{}: is a folder; name a file in it", name_));
    }
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get());
    if (std::ferror(file_.get()) != 0) {
      throw SystemError(fmt::format("{}: cannot be read: {}", name_, last_failure()));
    }
    return count;
  }

  void skip_to_last(std::size_t count) override {
    struct stat status{};
    if (fstat(fileno(file_.get()), &status) == 0 &&
        status.st_size - ftello(file_.get()) > static_cast<off_t>(count)) {
      fseeko(file_.get(), -static_cast<off_t>(count), SEEK_END);
    }
  }

 private:
  std::string name_;
  std::shared_ptr<std::FILE> file_;
};

}  // namespace

std::string_view PeekableBytes::peek(std::size_t count) {
  if (delivered_ + count > held_.size()) {
    append_bytes(*source_, delivered_ + count - held_.size(), held_);
  }
  return std::string_view(held_).substr(delivered_, count);
}

std::size_t PeekableBytes::read(std::span<char> buffer) {
  const std::size_t count = held_.copy(buffer.data(), buffer.size(), delivered_);
  delivered_ += count;
  return count == buffer.size() ? count : count + source_->read(buffer.subspan(count));
}

std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& path) {
  return std::make_unique<FileBytes>(path);
}

std::size_t append_bytes(ByteSource& source, std::size_t count, std::string& bytes) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count);
  const std::size_t added = source.read({bytes.data() + before, count});
  bytes.resize(before + added);
  return added;
}

Spool::Spool(ByteSource* source, const std::string& name) {
  const char* folder = std::getenv("TMPDIR");
  std::string path = fmt::format("{}/descent-XXXXXX", folder == nullptr ? "/tmp" : folder);
  const auto failure = [&] {
    return fmt::format("{}: cannot be copied to {}: {}; set TMPDIR to a folder with room", name,
                       path, last_failure());
  };
  const int descriptor = ::mkstemp(path.data());
  file_ = own(descriptor < 0 ? nullptr : ::fdopen(descriptor, "wb"));
  if (!file_) {
    throw SystemError(failure());
  }
  ::unlink(path.c_str());
  for (std::string bytes; source != nullptr && append_bytes(*source, ByteSource::block, bytes) > 0;
       bytes.clear()) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) < bytes.size() ||
        std::fflush(file_.get()) != 0) {
      throw SystemError(failure());
    }
  }
}

std::filesystem::path Spool::path() const {
  return fmt::format("/proc/self/fd/{}", ::fileno(file_.get()));
}

}  // namespace descent
