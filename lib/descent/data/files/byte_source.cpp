#include "descent/data/files/byte_source.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "descent/core/error.hpp"

namespace descent {
namespace {

class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(const std::filesystem::path& path)
      : path_(path), stream_(path, std::ios::binary) {
    if (!stream_) {
      throw InputError(failure());
    }
  }

  std::size_t read(std::span<char> buffer) override {
    stream_.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    if (stream_.bad()) {
      throw SystemError(failure());
    }
    return static_cast<std::size_t>(stream_.gcount());
  }

 private:
  std::string failure() const {
    const std::string cause = std::generic_category().message(errno);
    return fmt::format("{}: cannot be read: {}", path_.string(), cause);
  }

  std::filesystem::path path_;
  std::ifstream stream_;
};

}  // namespace

std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& path) {
  return std::make_unique<FileBytes>(path);
}

}  // namespace descent
